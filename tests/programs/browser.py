"""Headless Chromium, for the tests of web pages."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def open_browser() -> Any:
    """A Selenium driver that keeps the console's log. The caller quits it."""
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
                 "--window-size=1280,860"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver")
    if driver is None:
        raise RuntimeError("chromedriver is not on the PATH")
    return webdriver.Chrome(service=Service(driver), options=options)
