"""Headless Chromium, for the tests of the report and of the web page."""

import os

from selenium import webdriver
from support import find_tool

QUIET = "headless disable-quic no-first-run disable-sync disable-dev-shm-usage"
OFFLINE = "disable-background-networking disable-component-update"


class Service(webdriver.chrome.service.Service):
    """By number: a bare Debian root has no /etc/hosts, and so no "localhost"."""

    @property
    def service_url(self):
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self):
        return webdriver.common.utils.is_connectable(self.port, "127.0.0.1")


def chromium(flags):
    options = webdriver.ChromeOptions()
    options.add_argument("--remote-debugging-pipe")  # its port would be sought by that name too
    options.binary_location = find_tool("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in f"{QUIET} {OFFLINE} {flags}".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=Service(find_tool("chromedriver")), options=options)
