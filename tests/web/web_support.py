"""A browser's tab on the site, and pictures for it."""

import base64
import json
import struct
import zlib
from pathlib import Path

import numpy as np
from handmade import chunk
from selenium.webdriver.support.wait import WebDriverWait
from support import ROOT, photo

BUILD = ROOT / "build-web"
SITE = BUILD / "site"
PATIENCE = 600  # seconds

# `body` is that of an async function, which has the package's exports and `given`.
SCRIPT = """
async function run(given) {
    const { upscale, toPng } = await import("/srcnn/browser.js");
    const fileOf = (text, type) => new Blob([Uint8Array.fromBase64(text)], { type });
    const plain = (result) => ({ ...result, data: new Uint8Array(result.data).toBase64() });
    BODY
}
const answer = (given) => run(given).catch(({ name, code, message }) => ({ name, code, message }));
"""


class Tab:
    def __init__(self, driver, server):
        self.driver, self.server = driver, server
        self.origin = f"http://127.0.0.1:{server.server_port}"

    def open(self, path="/", width=1100):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get(self.origin + path)

    def __getitem__(self, selector):
        return self.driver.find_element("css selector", selector)

    def wait(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.02).until(lambda _: condition())

    def in_window(self, body, given=None):
        if not self.driver.current_url.startswith(self.origin):
            self.server.extra["/blank.html"] = '<!DOCTYPE html><link rel="icon" href="data:,">'
            self.open("/blank.html")
        script = SCRIPT.replace("BODY", body) + "answer(arguments[0]).then(arguments[1]);"
        return self.driver.execute_async_script(script, given)

    def in_worker(self, body, given=None):
        self.server.extra["/own-worker.js"] = (
            SCRIPT.replace("BODY", body) + f"postMessage(await answer({json.dumps(given)}));"
        )
        return self.in_window("""
            const worker = new Worker("/own-worker.js", { type: "module" });
            return new Promise((resolve, reject) => {
                worker.onmessage = ({ data }) => resolve(data);
                worker.onerror = reject;
            }).finally(() => worker.terminate());""")


def encoded(path):
    return base64.b64encode(Path(path).read_bytes()).decode()


def samples_of(result):
    assert "data" in result, result
    shape = result["height"], result["width"], result["channels"]
    return np.frombuffer(base64.b64decode(result["data"]), np.uint8).reshape(shape).astype(int)


def translucent(width=24, height=16):
    """A photograph that fades from clear to opaque. A 2D canvas would spoil its faint colours."""
    ramp = np.clip(np.linspace(-0.2, 1.2, width), 0, 1) ** 2 * 255
    return np.dstack([photo(width, height), np.tile(ramp, (height, 1))])


def black_png(path, width, height):
    """Written without ever being held, at one bit a pixel."""
    packer, row = zlib.compressobj(1), bytes(1 + (width + 7) // 8)
    data = b"".join(packer.compress(row) for _ in range(height)) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    chunks = chunk("IHDR", header) + chunk("IDAT", data) + chunk("IEND")
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
