"""The built book, opened in a real browser: a phone's, in dark mode.

Each page is visited once, and most tests read what that visit found.
"""

import io
import re
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import numpy as np
import pytest
from chromium import watch
from PIL import Image
from site_fixtures import HTML, PHONE, READY

ROOT = Path(__file__).parents[1]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
pytestmark = pytest.mark.slow

NEXT_FRAME = """() => new Promise((resume) =>
  requestAnimationFrame(() => requestAnimationFrame(resume)))"""
SURVEY = r"""() => {
  const all = (css) => [...document.querySelectorAll(css)];
  const inside = (css) => all(`article :is(${css})`);
  const names = (elements) => elements.map((e) => e.outerHTML.slice(0, 160));
  const page = document.documentElement;
  const scrolls = (e) => e.tagName !== "ARTICLE" && (
    getComputedStyle(e).overflowX !== "visible" || scrolls(e.parentElement));
  const sticksOut = (e) =>
    e.getBoundingClientRect().right > page.clientWidth + 1
    && (e.closest(".book-figure") || !scrolls(e.parentElement));
  const prose = (e) => {
    const copy = e.cloneNode(true);
    copy.querySelectorAll("code, .math").forEach((part) => part.remove());
    return copy.textContent;
  };
  return {
    links: all("a[href]").map((a) => a.href),
    ids: all("[id], a[name]").map((e) => e.id || e.name),
    files: performance.getEntriesByType("resource").map((r) => r.name),
    charts: inside(".chart-view").length,
    equations: inside(".math svg").length,
    maths: names([
      ...inside(".math:not(:has(svg)), [data-mjx-error]"),
      ...inside('.math [data-mml-node="mtext"][fill="red"]'),
      ...inside("p, td").filter((e) => /\$\$|\$\S*[\\_^]/.test(prose(e))),
    ]),
    directives: names(
      inside("pre").filter((e) => /^#( ?\|| NBVAL)/.test(e.textContent))),
    undrawn: names(inside(".book-chart:has(.chart-view)").filter(
      (e) => !e.querySelector("[data-state=drawn] svg .role-mark > *"))),
    alt: names([
      ...all("img").filter((e) => !e.alt.trim() || !e.naturalWidth),
      ...inside(".book-chart > div").filter((e) => !e.ariaLabel?.trim()),
    ]),
    overflow: [
      ...(page.scrollWidth > page.clientWidth ? ["the page scrolls"] : []),
      ...names(inside("p, pre, table, img, svg.marks, select, input, "
        + "mjx-container").filter(sticksOut)),
    ],
    cut: names(inside("div.math:not(.wide) > mjx-container").filter(
      (e) => e.scrollWidth > e.clientWidth + 1
        || e.getBoundingClientRect().right > page.clientWidth)),
    shrunk: names(inside("svg.marks").filter(
      (e) => e.getBoundingClientRect().width < 0.7 * e.getAttribute("width"))),
    dark: names(inside("img, svg.marks").filter(
      (e) => e.closest(".cell_output") && !e.alt?.startsWith("A photograph")
        && !getComputedStyle(e).filter.includes("invert"))),
  };
}"""
# Tries the controls of each chart, and names the charts that ignore them all.
DEAD_CHARTS = """async () => {
  const dead = [];
  for (const chart of document.querySelectorAll(".chart-view:has(form *)")) {
    const drawing = () => chart.querySelector("svg").innerHTML;
    const before = drawing();
    for (const control of chart.querySelectorAll("select, input")) {
      if (control.options) {
        control.selectedIndex = (control.selectedIndex + 1) % control.length;
      } else if (control.type === "range") {
        const { value, min, max } = control;
        control.value = +value < +max ? max : min;
      } else if (control.type === "checkbox" || !control.checked) {
        control.click();
      }
      for (const type of ["input", "change"]) {
        control.dispatchEvent(new Event(type, { bubbles: true }));
      }
      await new Promise((resume) => setTimeout(resume, 30));
      if (drawing() !== before) break;
    }
    if (drawing() === before) dead.push(chart.parentElement.ariaLabel);
  }
  return dead;
}"""


def is_light_on_dark(picture):
    grey = Image.open(io.BytesIO(picture.screenshot())).convert("L")
    ground, ink = np.percentile(grey, [25, 99.95])
    return ground < 70 and ink > 140


@pytest.fixture(scope="module")
def visits(browser, home):
    page = browser.new_page(viewport=PHONE, color_scheme="dark")
    faults, found = watch(page, home), {}
    for name in [*(f"{name}.html" for name in PAGES), "genindex.html"]:
        page.goto(home + name)
        page.evaluate(READY)
        page.evaluate(NEXT_FRAME)
        found[name] = visit = page.evaluate(SURVEY)
        # Every drawing must be inverted. For some, look at the pixels too.
        drawn = '.book-figure img:not([alt^="A photograph"])'
        pictures = page.locator(drawn).all()[:1]
        for picture in pictures + page.locator("svg.marks").all():
            if not is_light_on_dark(picture):
                visit["dark"].append(f"the pixels of {picture}")
        visit["dead"] = page.evaluate(DEAD_CHARTS)
        visit["errors"] = faults.copy()
        faults.clear()
    page.close()
    return found


def assert_none(faults):
    faults = sorted(set(faults))
    assert not faults, "\n".join(faults)


def file_of(url, home):
    path = HTML / unquote(urlsplit(url.removeprefix(home)).path)
    return path / "index.html" if path.is_dir() else path


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param("errors", id="an error, or a failed or outside request"),
        pytest.param("maths", id="an equation that is not typeset"),
        pytest.param("directives", id="a directive on show"),
        pytest.param("undrawn", id="a chart that is not drawn"),
        pytest.param("dead", id="a chart that ignores its controls"),
        pytest.param("shrunk", id="a chart too wide to read on a phone"),
        pytest.param("overflow", id="anything wider than a phone"),
        pytest.param("cut", id="an equation that is cut off with no sign"),
        pytest.param("alt", id="a broken picture, or one without alt text"),
        pytest.param("dark", id="a figure unfit for dark mode"),
    ],
)
def test_no_page_has(visits, fault):
    assert_none(
        f"{name}: {found}"
        for name, visit in visits.items()
        for found in visit[fault]
    )


def test_there_were_equations_and_charts_to_check(visits):
    assert visits["chapters/attention.html"]["equations"]
    assert visits["chapters/explain.html"]["charts"]


def test_every_internal_link_leads_somewhere(visits, home):
    def is_broken(link):
        if not link.startswith(home):
            return urlsplit(link).netloc == urlsplit(home).netloc
        path, anchor = file_of(link, home), unquote(urldefrag(link).fragment)
        target = visits.get(path.relative_to(HTML).as_posix())
        lost = anchor and target and anchor not in target["ids"]
        return lost or not path.is_file()

    assert_none(
        f"{name}: {link}"
        for name, visit in visits.items()
        for link in visit["links"]
        if is_broken(link)
    )


def test_only_pages_with_charts_load_the_chart_code(visits):
    for name, visit in visits.items():
        loads = any("/vega.js" in url for url in visit["files"])
        assert loads == bool(visit["charts"]), name


def test_no_page_is_over_2_mb_besides_what_pages_share(visits, home):
    for name, visit in visits.items():
        own = {url for url in visit["files"] if "/_static/" not in url}
        paths = [HTML / name, *(file_of(url, home) for url in own)]
        size = sum(path.stat().st_size for path in paths if path.is_file())
        assert size <= 2_000_000, name


def test_the_front_door_leads_to_the_first_page(page, home):
    page.goto(home, wait_until="commit")
    page.wait_for_url(f"{home}{PAGES[0]}.html")


def test_the_front_door_fetches_no_icon(home):
    """The request races the redirect, so the test above can miss it."""
    door = (HTML / "index.html").read_text(encoding="utf-8")
    assert '<link rel="icon" href="data:,">' in door


def test_a_change_of_head_changes_the_explorers_weights(page, home):
    page.goto(f"{home}chapters/explain.html")
    page.evaluate(READY)
    cells = page.locator(".chart-view path[aria-label*='→']")
    seen = set()
    for head in "mean", "1", "2":
        page.locator("select[name=head]").select_option(label=head)
        title = "mean of heads" if head == "mean" else f"head {head}"
        page.locator(".chart-view text", has_text=title).wait_for()
        seen.add(cells.evaluate_all("c => c.map((e) => e.ariaLabel).join()"))
    assert len(seen) == 3
