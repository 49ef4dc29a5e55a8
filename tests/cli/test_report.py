"""The HTML report, in a real browser."""

import base64
import io
import json
import os
from pathlib import Path

import pytest
from conftest import unavailable
from support import photo, pixels, save, srcnn, upscale

pytestmark = pytest.mark.slow

HOSTILE = ["<img src=x onerror=alert(1)>.png", "<!--<script>\"'&amp;\\.png"]
QUIET = "headless disable-gpu disable-quic no-first-run disable-sync disable-dev-shm-usage"
OFFLINE = "disable-background-networking disable-component-update"
LEFT, RIGHT = "\ue012", "\ue014"  # WebDriver's arrow keys


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, *arguments, width=1000, status=0):
        srcnn(*arguments, "--report", "report.html", status=status)
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get_log("performance")
        self.driver.get(Path("report.html").resolve().as_uri())

    def __getitem__(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.driver.execute_script(script, selector)

    def drag(self, selector, start, right):
        from selenium.webdriver import ActionChains

        mouse = ActionChains(self.driver, duration=0)
        mouse.move_to_element_with_offset(self[selector], *start).click_and_hold()
        mouse.move_by_offset(right, 0).release().perform()

    def screenshot(self):
        return pixels(io.BytesIO(self["#stage"].screenshot_as_png))[..., :3]


@pytest.fixture(scope="module")
def page(tool):
    try:
        from selenium import webdriver
    except ImportError:
        unavailable("selenium")

    class Service(webdriver.chrome.service.Service):
        """By number: a bare Debian root has no /etc/hosts, and so no "localhost"."""

        @property
        def service_url(self):
            return f"http://127.0.0.1:{self.port}"

        def is_connectable(self):
            return webdriver.common.utils.is_connectable(self.port, "127.0.0.1")

    options = webdriver.ChromeOptions()
    options.add_argument("--remote-debugging-pipe")  # its port would be sought by that name too
    options.binary_location = tool("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in f"{QUIET} {OFFLINE}".split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(tool("chromedriver")), options=options) as driver:
        yield Page(driver)


@pytest.fixture(autouse=True)
def nothing_is_fetched_and_nothing_fails(page):
    yield
    assert page.driver.get_log("browser") == []  # where a blocked fetch would show, too
    events = [json.loads(e["message"])["message"] for e in page.driver.get_log("performance")]
    asked = [e["params"]["request"]["url"] for e in events if e["method"].endswith("WillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [page.driver.current_url]


@pytest.fixture
def evaluation():
    for name in ["a.png", *HOSTILE]:
        save(name, photo(120, 80))
    return "eval", ".", "--cpu", "-m", "srcnn", "-m", "fast"


def test_names_stay_text(page, evaluation):
    Path("<b>broken.png").write_text("no")
    Path("<").mkdir()
    save("</script><img src=x>.png", photo())
    page.open(*evaluation, "-r", status=1)
    names = sorted(["a.png", "<b>broken.png", "</script><img src=x>.png", *HOSTILE])
    assert sorted(page.each("tbody th", "e.textContent")) == names
    assert page.each("img, b", "e.parentNode.id") == ["left", "right"]


def test_the_pictures_are_the_models_own_and_the_table_is_evals(page, evaluation):
    page.open(*evaluation)
    assert page.each("#stage img", "[e.complete, e.naturalWidth]") == [[True, 120]] * 2
    reduced = save("small.bmp", upscale("a.png", "--width", 60))
    for key, model in enumerate(["bicubic", "srcnn", "fast", "original"], start=1):
        page["#stage"].send_keys(str(key))
        shown = base64.b64decode(page["#right img"].get_attribute("src").split(",")[1])
        expected = pixels("a.png") if model == "original" else upscale(reduced, "-m", model)
        assert page["#right span"].text.startswith(model)
        assert (pixels(io.BytesIO(shown)) == expected).all()
    printed = srcnn("eval", "a.png", *evaluation[2:]).stdout.decode().splitlines()[2].split()
    assert page["tfoot tr"].text.replace("/", "").split()[1:] == printed[:-1]


def test_a_comparison_shows_the_terminal_s_digits(page):
    Path("a.pgm").write_bytes(b"P5 21 21 65535\n" + bytes(2 * 441))
    Path("b.pgm").write_bytes(b"P5 21 21 65535\n" + b"\0\1" + bytes(2 * 440))
    printed = srcnn("compare", "a.pgm", "b.pgm").stdout.decode().splitlines()[1].split()
    page.open("compare", "a.pgm", "b.pgm")
    assert page["tbody tr"].text.split()[-4:] == printed[:4]
    assert printed[2:4] == ["0.003891", "0.2268%"]


def test_the_slider_moves_by_mouse_and_by_key(page):
    page.open("compare", save("a.png", [[0] * 40] * 10), save("b.png", [[255] * 40] * 10))

    def black_share():
        shot = page.screenshot()
        return (shot[len(shot) // 2 + 60].max(1) == 0).mean()

    assert black_share() == pytest.approx(0.5, abs=0.02)
    page.drag("#slider", (0, 0), page["#stage"].size["width"] // 4)
    assert black_share() == pytest.approx(0.75, abs=0.02)
    page["#slider"].send_keys(LEFT * 50)
    assert black_share() == pytest.approx(0.25, abs=0.02)


def test_zoom_and_pan_keep_in_step(page, evaluation):
    page.open(*evaluation)

    def placing():
        left, right = page.each("#stage img", "e.getBoundingClientRect().toJSON()")
        assert left == right
        return left["x"], left["width"]

    fitted = placing()
    page["#stage"].send_keys("+")
    x, width = placing()
    assert width == pytest.approx(2 * fitted[1], abs=0.1)
    page["#stage"].send_keys(RIGHT)
    assert placing()[0] == pytest.approx(x - 40, abs=0.1)
    page.drag("#stage", (-200, 100), 100)
    assert placing()[0] == pytest.approx(x + 60, abs=0.1)
    page["#fit"].send_keys(" ")
    assert placing() == fitted


def test_it_fits_a_phone(page, evaluation):
    page.open(*evaluation, width=360)
    assert page.each("html", "e.scrollWidth") == [360]
    assert all(page.each("select, #controls button", "e.getBoundingClientRect().right <= 360"))
