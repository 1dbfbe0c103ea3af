"""A headless browser that reaches only this machine, and notes its faults."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

NAMES = "chromium", "chromium-browser", "google-chrome"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def launch():
    """Chromium. Without one the test is skipped, or in CI it fails."""
    with sync_playwright() as playwright:
        paths = [
            *map(shutil.which, NAMES),
            playwright.chromium.executable_path,
        ]
        paths = [path for path in paths if path and Path(path).exists()]
        if not paths:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("Chromium is needed, and there is no chromium on PATH.")
        yield playwright.chromium.launch(executable_path=paths[0], args=FLAGS)


def watch(page, home):
    """A list that gathers errors, and requests that fail or leave `home`."""
    faults = []

    def on_console(message):
        if message.type == "error":
            where = message.location["url"]
            faults.append(f"console error at {where}: {message.text}")

    def on_request(request):
        if not request.url.startswith((home, "data:", "blob:")):
            faults.append(f"outside request: {request.url}")

    def on_response(response):
        if response.status >= 400:
            faults.append(f"status {response.status}: {response.url}")

    def on_failure(request):
        # Leaving a page cancels what it was still loading, such as its icon.
        if request.failure != "net::ERR_ABORTED":
            faults.append(f"{request.failure}: {request.url}")

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("response", on_response)
    page.on("requestfailed", on_failure)
    page.on("pageerror", lambda error: faults.append(f"error: {error}"))
    return faults
