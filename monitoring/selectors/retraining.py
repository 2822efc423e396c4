from monitoring.selectors.alerts import read_open_alerts
from monitoring.selectors.incidents import read_open_incidents


def find_bar_to_retraining() -> str:
    """Why no challenger may be trained now; blank when one may."""
    if incident := read_open_incidents().first():
        return (
            f"Retraining waits for an open data incident, which a new model would not cure. "
            f"{incident.message} Import the missing rows, or dismiss it on Data health."
        )
    if eroded := read_open_alerts().filter(kind="holdout_eroded").first():
        return (
            f"Retraining waits for a sound holdout, which tells it how many leavers calls saved. "
            f"{eroded.message} Once that is put right, resolve its alert."
        )
    return ""
