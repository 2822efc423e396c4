"""The web server and the django-q2 cluster, started and stopped together."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from accounts.core.errors import Refused
from accounts.services.team import make_setup_link
from accounts.tasks import start_command
from churnsite.tasks import install_schedule

MOST_BODY_BYTES = 2 << 30
THREADS = 8


def serve(host: str, port: int, worker: bool = True, say: Callable[[str], None] = print) -> None:
    """Serve until interrupted or terminated."""
    if host not in ("0.0.0.0", "::", *settings.ALLOWED_HOSTS):
        settings.ALLOWED_HOSTS.append(host)
    try:
        server = create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=MOST_BODY_BYTES,
            # Django decides whether to believe a proxy's headers.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, OverflowError, ValueError) as error:
        raise Refused(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from None
    address = f"http://{host}:{getattr(server, 'effective_port', port)}"
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())
    with run_cluster() if worker else nullcontext():
        say(f"Callsheet is at {address}/ (Ctrl-C stops it)")
        if not settings.DEMO and (link := make_setup_link()):
            say(f"Create the first admin at {address}{link}")
        sys.stdout.flush()
        server.run()


@contextmanager
def run_cluster() -> Iterator[None]:
    """The cluster forks workers that start commands, so it is stopped by its process group."""
    install_schedule()
    cluster = start_command("qcluster", "--skip-checks", start_new_session=True)
    try:
        yield
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(cluster.pid, signal.SIGTERM)
            cluster.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(cluster.pid, signal.SIGKILL)
