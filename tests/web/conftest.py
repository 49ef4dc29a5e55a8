import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import chromium
from web_support import PATIENCE, SITE, Tab

SOFTWARE_WEBGL = "use-angle=swiftshader enable-unsafe-swiftshader"
# A busy machine must not pass for a GPU that hangs, nor a context lost on purpose for an attack.
FORGIVING = "disable-gpu-watchdog disable-domain-blocking-for-3d-apis"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Handler(SimpleHTTPRequestHandler):
    """Serves the site, and the server's `extra` scripts. Those that are None are missing."""

    def __init__(self, *arguments):
        super().__init__(*arguments, directory=SITE)

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.is_open.wait()
        if self.path not in self.server.extra:
            super().do_GET()
        elif self.server.extra[self.path] is None:
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Type", self.guess_type(self.path))
            self.end_headers()
            self.wfile.write(self.server.extra[self.path].encode())

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # a browser opens more connections at once than the default allows


@pytest.fixture(scope="session")
def driver():
    with chromium(f"{SOFTWARE_WEBGL} {FORGIVING}") as started:
        started.set_script_timeout(PATIENCE)
        yield started


@pytest.fixture
def tab(driver):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.asked, server.extra, server.is_open = [], {}, threading.Event()
        server.is_open.set()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield Tab(driver, server)
        finally:
            server.is_open.set()
            driver.get("data:,")
            server.shutdown()
    assert [entry for entry in driver.get_log("browser") if entry["source"] == "javascript"] == []
