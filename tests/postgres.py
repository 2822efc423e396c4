"""A throwaway PostgreSQL cluster on a free loopback port. Import `postgres_url` to use it."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cret p@ss/word"


@pytest.fixture(scope="session")
def postgres_url():
    """The superuser's URL, with a password that the server checks."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "Install PostgreSQL: apt-get install postgresql"
    programs = Path(found[-1]).parent
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    owner = {"user": "postgres", "group": "postgres", "extra_groups": []} if not os.getuid() else {}
    with tempfile.TemporaryDirectory(prefix="callsheet-postgres-") as folder:

        def run(program, *arguments):
            done = subprocess.run(
                [programs / program, "-D", "data", *arguments],
                cwd=folder,
                capture_output=True,
                text=True,
                **owner,
            )
            assert done.returncode == 0, done.stdout + done.stderr

        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, f"{folder}/password") if owner else ():
            shutil.chown(path, "postgres", "postgres")
        login = "--username=callsheet", "--auth=scram-sha-256", "--pwfile=password"
        run("initdb", *login, "--no-sync", "--encoding=UTF8", "--locale=C")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = f"-h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            yield f"postgresql://callsheet:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
