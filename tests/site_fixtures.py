"""The built book, served on loopback and opened in Chromium."""

import functools
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from chromium import launch, watch

HTML = Path(__file__).parents[1] / "_build/html"
PHONE = {"width": 390, "height": 800}
READY = """async () => {
  await window.MathJax?.startup?.promise;
  document.querySelectorAll("article details").forEach((d) => d.open = true);
  while (document.querySelector(".chart-view:not([data-state])")
         && performance.now() < 60000) {
    await new Promise((resume) => setTimeout(resume, 50));
  }
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def home():
    """The book's address. As on GitHub Pages, it isn't the server's root."""
    assert (HTML / "index.html").exists(), "Build the book first: make book"
    handler = functools.partial(Quiet, directory=HTML.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html/"
        server.shutdown()


@contextmanager
def watched(browser, home, **options):
    page = browser.new_page(**options)
    faults = watch(page, home)
    yield page
    page.close()
    assert not faults, faults


@pytest.fixture
def page(browser, home):
    with watched(browser, home, viewport={"width": 1280, "height": 900}) as it:
        yield it


@pytest.fixture
def phone(browser, home):
    touch = {"has_touch": True, "is_mobile": True}
    with watched(browser, home, viewport=PHONE, **touch) as page:
        yield page
