import pytest

from accounts.core.errors import Refused
from churnsite.demo.home import clear_home, is_built, mark_home


def test_a_half_built_demo_is_cleared_and_a_finished_one_is_kept(home):
    clear_home(home)
    (home / "callsheet.db").touch()
    assert not is_built(home, "this week")
    clear_home(home)
    assert not (home / "callsheet.db").exists()
    mark_home(home, "this week")
    assert is_built(home, "this week") and not is_built(home, "next week")


def test_a_folder_with_someone_elses_files_is_left_alone(home):
    (home / "orders.csv").touch()
    with pytest.raises(Refused, match="not the demo's"):
        clear_home(home)
    assert [path.name for path in home.iterdir()] == ["orders.csv"]
