"""The built book, opened in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HTML = Path(__file__).parents[1] / "_build/html"
CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        CHROMIUM is None, reason="there is no chromium on PATH"
    ),
]
FAULTS = """() => {
  const all = (css) => [...document.querySelectorAll(`article ${css}`)];
  const directive = /^#( ?\\|| NBVAL)/;
  const page = document.documentElement;
  return {
    "untypeset maths": all(".math:not(:has(svg))").length,
    "faulty maths": all("[data-mjx-error]").length,
    "bad pictures": all("img").filter((i) => !i.alt || !i.naturalWidth).length,
    "directives": all("pre").filter((p) => directive.test(p.innerText)).length,
    "pixels too wide": page.scrollWidth - page.clientWidth,
  };
}"""


def test_every_page_is_whole_on_a_phone_and_offline():
    pages = [HTML / "index.html", *HTML.glob("chapters/*.html")]
    pages += HTML.glob("book/**/*.html")
    assert len(pages) > 30, "Build the book first: make book"
    faults = []

    def refuse(route):
        faults.append((page.url, "outside request", route.request.url))
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.route("http*://**", refuse)
        page.on("pageerror", lambda error: faults.append((page.url, error)))
        for path in pages:
            page.goto(path.as_uri())
            page.wait_for_selector("article")
            page.evaluate("window.MathJax?.startup?.promise.then(() => 0)")
            found = page.evaluate(FAULTS).items()
            faults += [(path.name, *fault) for fault in found if fault[1]]
    assert not faults, "\n".join(map(str, faults))
