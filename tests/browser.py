"""Real Chromium. A visit fails on a console error, an outside request or a serious axe finding."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.team import PASSWORD


@pytest.fixture
def chromium(monkeypatch):
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in CHROMIUM."
    # Playwright runs an event loop in this thread, which Django mistakes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(chromium):
    """`browse(url, username)` gives a page of its own, signed in if a username is given."""
    faults = []

    def open_page(url, username=None, password=PASSWORD, **options):
        def watch(request):
            target = urlsplit(request.url)
            if target.scheme not in ("data", "blob") and target.netloc != urlsplit(url).netloc:
                faults.append(f"Outside request: {request.url}")

        options = {"viewport": {"width": 1360, "height": 900}, "base_url": url, **options}
        page = chromium.new_context(**options).new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", watch)
        page.goto(url)
        if username:
            page.get_by_label("Username or e-mail").fill(username)
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_selector(".sidebar")
        return page

    yield open_page
    assert faults == []


def check_page(page):
    """The page as it stands has no serious axe finding and does not scroll sideways."""
    findings = [
        (finding["id"], [node["html"] for node in finding["nodes"][:3]])
        for finding in Axe().run(page).response["violations"]
        if finding["impact"] in ("serious", "critical")
    ]
    assert findings == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


@contextmanager
def run_server(shell, *arguments):
    """Run `serve` or `demo` on a free port, and give its address."""
    with shell.start(*arguments, "--port", 0, stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://[\d.:]+", server.stdout.readline())
            assert address, "The server did not start."
            yield address[0]
        finally:
            server.terminate()
