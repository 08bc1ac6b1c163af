"""Debian's Chromium, without a screen and without a network."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from tests.unit.reports import fleets

_ARGUMENTS = (
    "--headless=new",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--window-size=1280,1000",
)


def chromium():
    """Both programs are named, or Selenium would go and download them."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in _ARGUMENTS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


class Page:
    def __init__(self, browser, folder):
        self.browser, self._folder = browser, folder

    def open(self, report, fragment=""):
        self.browser.get((fleets.saved(report, self._folder, "html") / "report.html").as_uri() + fragment)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        """Type texts, and keys by their names in capitals."""
        ActionChains(self.browser).send_keys(*(getattr(Keys, key) if key.isupper() else key for key in keys)).perform()

    def wait(self, condition, subject):
        WebDriverWait(self.browser, 60, 0.1).until(lambda _browser: condition(), subject)

    def await_texts(self, selector, texts):
        self.wait(lambda: self.texts(selector) == texts, f"{selector}: {texts}")

    def emulate(self, scheme, media):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
