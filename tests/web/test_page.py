"""The page, as a person uses it."""

from pathlib import Path

import pytest
from selenium.webdriver import Keys
from support import difference, photo, pixels, save, upscale
from web_support import black_png, encoded, translucent

ODD_NAME = "<b>&amp; " + "long" * 30 + ".png"


def pick(tab, path):
    tab["#file"].send_keys(str(Path(path).resolve()))


def wait_for_result(tab, words):
    tab.wait(lambda: words in tab["#status"].text or tab["#problem"].text)
    assert tab["#problem"].text == ""


def press(tab, *keys):
    for key in keys:
        tab.driver.switch_to.active_element.send_keys(key)


def tab_to(tab, selector):
    for _ in range(20):
        if tab.driver.switch_to.active_element == tab[selector]:
            return
        press(tab, Keys.TAB)
    pytest.fail(f"the keyboard does not reach {selector}")


def test_the_keyboard_alone_enlarges_the_sample_and_nothing_is_sent(tab):
    tab.open()
    tab_to(tab, "#sample")
    press(tab, Keys.ENTER)
    wait_for_result(tab, "cat.jpg at 902\u00d7600, by srcnn")
    tab_to(tab, "#model")
    press(tab, "+")
    zoom = tab["#zoom"].text
    press(tab, Keys.DOWN)
    wait_for_result(tab, "by fast")
    assert tab["#zoom"].text == zoom
    tab_to(tab, "#save")
    tab_to(tab, "#slider")
    script = "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    assert all(url.startswith(tab.origin) for url in tab.driver.execute_script(script))
    assert not any("?" in path for path in tab.server.asked)


def test_what_is_saved_is_what_the_program_makes_and_a_phone_holds_it_all(tab, tmp_path):
    tab.open(width=360)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    tab.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    tab["#worn"].click()
    pick(tab, save("a.b.png", translucent()))
    wait_for_result(tab, "by srcnn-jpeg")
    tab["#save"].click()
    saved = Path("a.b_x2.png")
    tab.wait(lambda: saved.exists() and b"IEND" in saved.read_bytes()[-8:])
    assert difference(pixels(saved), upscale("a.b.png", "--denoise", "on")) <= 1

    pick(tab, save(ODD_NAME, photo()))
    wait_for_result(tab, f"{ODD_NAME} at")
    tab["#race"].click()
    tab.wait(lambda: "wasm" in tab["#times"].text)
    assert "GPU none OpenGL runs only in software here\nCPU" in tab["#times"].text
    assert tab.driver.execute_script("return document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', { dataTransfer: data })",
        "new ClipboardEvent('paste', { clipboardData: data })",
    ],
    ids=["drop", "paste"],
)
def test_a_picture_is_dropped_or_pasted(tab, event):
    tab.open()
    script = f"""
        const data = new DataTransfer();
        data.items.add(new File([Uint8Array.fromBase64(arguments[0])], "given.png"));
        dispatchEvent({event});"""
    tab.driver.execute_script(script, encoded(save("source.png", photo())))
    wait_for_result(tab, "given.png at 48\u00d732")


def test_bad_files_are_named_and_the_last_result_stays(tab):
    Path("notes.txt").write_text("words")
    Path("empty.png").touch()
    for name in "half.png", "half.jpg":
        whole = save(name, photo(200, 200)).read_bytes()
        Path(name).write_bytes(whole[: len(whole) // 2])
    black_png("large.png", 6000, 6000)
    black_png("vast.png", 40000, 40000)
    tab.open()
    pick(tab, save("good.png", photo()))
    wait_for_result(tab, "good.png at")
    for name, words in {
        "notes.txt": "is not a picture",
        "empty.png": "damaged",
        "half.png": "damaged",
        "half.jpg": "damaged",
        "large.png": "too large: the result would be 12000x12000",
        "vast.png": "too large",
    }.items():
        pick(tab, name)
        tab.wait(lambda: name in tab["#problem"].text or f"{name} at" in tab["#status"].text)  # noqa: B023
        assert words in tab["#problem"].text, name
        assert "good.png at" in tab["#status"].text and tab["#save"].is_displayed()


def test_work_can_be_cancelled_and_taken_up_again(tab):
    tab.open()
    tab.server.is_open.clear()  # so that the worker cannot start, let alone finish
    pick(tab, save("source.png", photo()))
    tab.wait(tab["#cancel"].is_displayed)
    tab["#cancel"].click()
    tab.wait(lambda: tab["#status"].text == "Cancelled.")
    tab.server.is_open.set()
    press(tab, Keys.ENTER)
    wait_for_result(tab, "source.png at")
