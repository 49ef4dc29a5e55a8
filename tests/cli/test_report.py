"""The HTML report, in a real browser."""

import base64
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, photo, pixels, save, srcnn, unavailable, upscale

pytestmark = pytest.mark.slow

HOSTILE = ["<img src=x onerror=alert(1)>.png", "<!--<script>\"'&amp;\\.png"]
LEFT, RIGHT = "\ue012", "\ue014"  # WebDriver's arrow keys


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, *arguments, width=1000, status=0):
        done = srcnn(*arguments, "--report", "report.html", status=status)
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get("data:,")  # or else it would be a reload, which keeps the picture
        self.driver.get_log("performance")
        self.driver.get(Path("report.html").resolve().as_uri())
        return done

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

    def press(self, keys):
        """Wherever the focus is."""
        self.driver.switch_to.active_element.send_keys(keys)

    def wait_for_text(self, selector):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 120, 0.02).until(lambda _: self[selector].text)

    def menus(self):
        return self.each("select", "e.selectedOptions[0].text")

    def captions(self):
        return self.each(".side span", "e.textContent")

    def screenshot(self):
        return pixels(io.BytesIO(self["#stage"].screenshot_as_png))[..., :3]


@pytest.fixture(scope="module")
def page():
    try:
        from browser import chromium
    except ImportError:
        unavailable("selenium")
    with chromium("disable-gpu") as driver:
        yield Page(driver)


@pytest.fixture(autouse=True)
def nothing_is_fetched_and_nothing_fails(page):
    yield
    assert page.driver.get_log("browser") == []  # where a blocked fetch would show, too
    events = [json.loads(e["message"])["message"] for e in page.driver.get_log("performance")]
    asked = [e["params"]["request"]["url"] for e in events if e["method"].endswith("WillBeSent")]
    assert {url for url in asked if not url.startswith("data:")} == {page.driver.current_url}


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
    assert max(page.each("select, #viewer button", "e.getBoundingClientRect().right")) <= 360


def pairs(differences, size=(40, 30)):
    """Two folders whose pictures differ in one pixel, by so many levels."""
    for side, folder in enumerate(["run1/out", "run2/out"]):
        Path(folder).mkdir(parents=True)
        for number, levels in enumerate(differences):
            samples = np.full((size[1], size[0], 3), 50)
            samples[7, -9, 2] += side * levels
            save(f"{folder}/{number:02}.png", samples)
    return "compare", "run1/out", "run2/out"


def test_captions_tell_folders_apart(page):
    page.open(*pairs([1]))
    assert page.captions() == page.menus()[1:] == ["run1/out/00.png", "run2/out/00.png"]


def test_captions_tell_models_apart(page):
    files = [
        "x/a/model.safetensors",
        "x/b/model.safetensors",
        "fast.safetensors",
        "x/own.safetensors",
    ]
    for file in map(Path, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "models/srcnn-x2.safetensors", file)
    page.open("eval", save("a.png", photo()), "--cpu", *(f"--model={m}" for m in [*files, "fast"]))
    names = ["bicubic", "a/model.safetensors", "b/model.safetensors", files[2], "own", "fast"]
    assert page.each("thead th", "e.textContent")[1:] == names
    assert page.each("#right-view option", "e.text") == [*names, "original"]
    assert page.captions()[1].startswith("a/model.safetensors, ")


def test_after_back_the_menus_name_what_is_shown(page):
    page.open(*pairs([1, 2, 3]))
    page["#picture option:last-child"].click()
    page["#right-view option:last-child"].click()
    page["#slider"].send_keys(LEFT * 20)
    page.driver.get("data:,")
    page.driver.back()
    assert page.menus() == ["02.png", *page.captions()]
    assert page.captions()[0] == "run1/out/02.png" and page["[aria-current] th"].text == "02.png"
    assert page.each("#slider", "e.value + '%'") == page.each(
        "#stage", "e.style.getPropertyValue('--split')"
    )


@pytest.mark.parametrize("width", [1000, 360])
def test_picking_a_row_brings_the_controls_and_the_picture_into_sight(page, width):
    page.open(*pairs(range(40)), width=width)
    page["tbody tr:last-child button"].click()
    assert page.menus()[0] == "39.png"
    edges = page.each("#choice, #controls, #stage", "e.getBoundingClientRect().toJSON()")
    assert [edge["top"] >= 0 and edge["bottom"] <= 800 for edge in edges] == [True] * 3


@pytest.mark.parametrize("focus", ["body", "#picture", "#fit", "tbody button"])
def test_keys_work_wherever_the_focus_is(page, focus):
    page.open(*pairs([1, 2, 3]))
    page.each(focus, "e.focus()")
    page.press("nnp3")
    assert page.menus() == ["01.png", "run1/out/01.png", "difference x127.5"]
    page.press("0+")
    [before] = page.each("#left img", "e.getBoundingClientRect().x")
    page.press(RIGHT)
    if focus == "#picture":  # whose arrows are its own
        assert page.menus()[0] == "02.png"
    else:
        assert page.each("#left img", "e.getBoundingClientRect().x") == [pytest.approx(before - 40)]


def test_the_way_to_the_worst_pair_and_its_worst_pixel(page):
    page.open(*pairs([0, 3, 9, 4], size=(2100, 12)))
    page["#worst-pixel"].click()
    assert page.wait_for_text("#finding") == "No pixel differs."
    page["#worst-picture"].click()
    assert page.menus()[0] == "02.png"
    page["#worst-pixel"].click()
    assert page.wait_for_text("#finding") == "Pixel 2091, 7 is off by 9."
    framed = pixels(io.BytesIO(page["#mark"].screenshot_as_png))[..., :3]
    assert framed[16, 4].tolist() == [50, 50, 50] and framed[16, -4].tolist() == [50, 50, 59]


def test_the_worst_of_an_evaluation_is_where_a_model_gains_least(page):
    spotted = np.full((24, 24), 100)
    spotted[11, 13] = 250
    save("0 flat.png", np.full((24, 24), 100))
    save("1 smooth.png", np.add.outer(np.arange(24), np.arange(24)) * 5)
    save("2 spotted.png", spotted)
    page.open("eval", ".", "--cpu", "-m", "nearest")
    page.press("w")
    assert page.menus()[0] == "1 smooth.png"
    page.press("nx")
    assert page.wait_for_text("#finding").startswith("Pixel 13, 11 is off by 1")
    assert page.menus()[1:] == ["original", "nearest"]


def test_what_was_run_is_stated(page):
    save("a.png", photo(48, 36))
    page.open("eval", "a.png", "--cpu", "-s", "2,3", "--jpeg", 30)
    assert page["h1"].text == "srcnn eval --scale 2,3 --jpeg 30: a.png"
    assert "JPEG of quality 30" in page["#method"].text
    assert page.each("caption", "e.textContent") == ["At x2", "At x3"]
    assert page.each("#picture option", "e.text") == ["a.png, x2", "a.png, x3"]
    page.open("eval", "a.png", "--cpu", "--sources", save("<i>.png", photo(24, 18)))
    assert page["h1"].text == "srcnn eval --scale 2 --sources <i>.png: a.png"


def test_a_full_report_keeps_the_worst_and_names_what_it_leaves_out(page):
    """Each pair of noise, with its difference, takes 12 MB. The last differs most."""
    first, second = np.random.default_rng(0).integers(0, 200, (2, 1070, 1070, 4), np.uint8)
    files = [save("a.png", first, compress_level=0), save("b.png", second, compress_level=0)]
    for folder, file in zip("ab", files, strict=True):
        Path(folder).mkdir()
        for number in range(14):
            Path(f"{folder}/{number:02}.png").hardlink_to(file)
    Path("b/13.png").unlink()
    save("b/13.png", second + 50, compress_level=0)
    said = page.open("compare", "a", "b").stderr
    shown = page.each("#picture option", "e.text")
    left_out = page.each("tbody th:has(small)", "e.firstChild.data")
    assert shown[-1] == "13.png" and left_out and len(shown + left_out) == 14
    assert f"leaves out {len(left_out)} of its 14" in page["#left-out"].text
    assert f"{len(left_out)} of 14 are in its table only" in said
    assert 130e6 < Path("report.html").stat().st_size * 3 / 4 < 151e6
