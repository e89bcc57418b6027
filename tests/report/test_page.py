"""The HTML page in headless Chromium. These tests skip where there is none."""

import shutil

import pytest

from dynlint.core.overview import ModuleVerdict, Overview, Stop
from dynlint.core.readiness import Blocker, Gap, Readiness
from dynlint.report.render import render
from tests.report.samples import BRANCH, ROOT, SHAPE, at, report

SITE = at(41, 1, 41, 9, f"{ROOT}/train.py")
STOPS = (Stop(BRANCH.name, BRANCH.location),)
MODULES = (
    ModuleVerdict("stem", "Stem", "ready", children=(ModuleVerdict("conv", "Conv2d", "ready"),)),
    ModuleVerdict("layers.0-5", "Layer", "blocked", STOPS, copies=6),
    ModuleVerdict("head", "Head", "unknown"),
    ModuleVerdict("loss", "Loss", "conditional"),
)
MODEL = Readiness(
    "Decoder",
    SITE,
    (Blocker(BRANCH.name, BRANCH.location),),
    "site",
    gaps=(Gap("calls `run`", at(3, 1, 3, 2, "/home/ada/env/site-packages/fast/ops.py"), "hint"),),
    overview=Overview(stops=STOPS, modules=(ModuleVerdict("", "Decoder", "blocked", (), MODULES),)),
)
PLANNED = report(BRANCH._replace(sites=(SITE,)), SHAPE, models=[MODEL])
QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("main *:not(option)")].map((element) => {
    const ratio = light(getComputedStyle(element).color) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET.split())


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and fails the test if the page loads anything or logs an error."""
    complaints, pages = [], []

    def open_page(shown, **options):
        path = tmp_path / "report.html"
        path.write_text(render("html", shown), encoding="utf-8")
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda each: each.url == path.as_uri() or complaints.append(each.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def test_the_page_names_no_folder_of_its_author():
    page = render("html", PLANNED)
    assert "fast/ops.py:3" in page and "/home/ada" not in page and ROOT not in page


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(show, scheme):
    page = show(PLANNED, color_scheme=scheme)
    is_white = page.evaluate("getComputedStyle(document.body).backgroundColor").count("255") == 3
    assert is_white == (scheme == "light")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_a_phone_needs_no_sideways_scrolling(show):
    long = PLANNED._replace(models=[MODEL._replace(name="Long" * 30, command="python " + "x" * 90)])
    page = show(long, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_verdicts_and_diffs_read_without_colour(show):
    page = show(PLANNED, forced_colors="active")
    words = page.locator(".tree .badge:visible").all_inner_texts()
    assert words == ["blocked", "ready", "blocked", "unknown", "conditional"]
    before = "(line) => getComputedStyle(line, '::before').content"
    assert "-" in page.locator("del").first.evaluate(before)
    assert "+" in page.locator("ins").first.evaluate(before)


def test_the_keyboard_leads_from_a_break_to_its_step_and_opens_a_module(show):
    page = show(PLANNED)
    for _ in range(3):  # past the two links of the contents
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Drop the test" in page.locator(":focus").inner_text()
    assert page.get_by_text("Conv2d").is_hidden()
    page.locator("summary", has_text="Stem").press("Enter")
    assert page.get_by_text("Conv2d").is_visible()


def test_the_filter_narrows_two_thousand_findings(show):
    many = [each._replace(scope=f"part_{n}_") for n in range(1000) for each in (BRANCH, SHAPE)]
    page = show(report(*many))
    assert page.locator("#shown").inner_text() == "2,000 of 2,000 shown"
    page.select_option("#severity", "warning")
    assert page.locator("#shown").inner_text() == "1,000 of 2,000 shown"
    page.fill("#words", "OPS.py part_77_")
    [left] = page.locator(".finding:not([hidden])").all()
    assert "DYN501" in left.text_content()
    page.select_option("#rule", "DYN101 tensor-branch")
    assert page.locator("#shown").inner_text() == "0 of 2,000 shown"


def test_without_scripts_the_findings_are_all_there(show):
    page = show(PLANNED, java_script_enabled=False)
    assert page.locator(".filter").is_hidden() and page.locator(".finding").is_visible()
