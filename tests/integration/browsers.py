"""Debian's Chromium and Firefox, without a screen and without a network."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from tests.unit.reports import fleets

_PATH = os.pathsep.join([str(Path(__file__).resolve().parents[2] / ".build/geckodriver/bin"), os.environ["PATH"]])
_PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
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
)
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
DESKTOP, PHONE = (1280, 900), (375, 700)


def missing(name):
    return [program for program in _PROGRAMS[name] if not shutil.which(program, path=_PATH)]


def start(name):
    """Both programs are named, or Selenium would go and download them."""
    browser, driver = (shutil.which(program, path=_PATH) for program in _PROGRAMS[name])
    options = webdriver.FirefoxOptions() if name == "firefox" else webdriver.ChromeOptions()
    options.binary_location = browser
    if name == "firefox":
        options.enable_bidi = True
        options.add_argument("-headless")
        options.preferences.update(_PREFERENCES)
        environment = {**os.environ, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
        return webdriver.Firefox(options, webdriver.FirefoxService(driver, env=environment))
    for argument in _ARGUMENTS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    def __init__(self, browser):
        self.browser, self._is_firefox, self._errors = browser, browser.name == "firefox", []
        if self._is_firefox:
            browser.script.add_javascript_error_handler(self._errors.append)

    def errors(self):
        """Return what has gone wrong since the last call. Chromium also logs what the page's policy forbids."""
        errors = [*self._errors] if self._is_firefox else self.browser.get_log("browser")
        self._errors.clear()
        return errors

    def resize(self, width, height):
        if self._is_firefox:
            context, viewport = self.browser.current_window_handle, {"width": width, "height": height}
            self.browser.browsing_context.set_viewport(context=context, viewport=viewport)
        else:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def emulate(self, scheme, media="screen"):
        """Chromium only."""
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})

    def open(self, address, fragment=""):
        self.browser.get("about:blank")  # or a fragment alone would change
        self.browser.get(address + fragment)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def having(self, selector, text):
        """Return the first element whose text has `text`."""
        script = (
            "return [...document.querySelectorAll(arguments[0])].find(one => one.textContent.includes(arguments[1]))"
        )
        found = self.run(script, selector, text)
        assert found, f"no {selector} has {text!r}"
        return found

    def click(self, selector, within=None):
        """The element is brought to the middle, clear of the bar that stays at the top."""
        element = (within or self.browser).find_element(By.CSS_SELECTOR, selector)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        element.click()

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def press(self, *keys):
        """Type texts, and keys by their names in capitals."""
        typed = (getattr(Keys, key) if key.isupper() and hasattr(Keys, key) else key for key in keys)
        ActionChains(self.browser).send_keys(*typed).perform()

    def search(self, text):
        self.press("/", text)
        self.wait(lambda: self.run("return decodeURIComponent(location.hash)").startswith(f"#search={text}"), text)

    def clipboard(self):
        """Paste into a field of our own, as a user would into a terminal."""
        field = self.run(
            "const field = document.createElement('textarea');"
            "(document.querySelector('dialog[open]') ?? document.body).append(field); field.focus(); return field"
        )
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
        self.wait(lambda: field.get_property("value"), "something on the clipboard")
        return self.run("arguments[0].remove(); return arguments[0].value", field)

    def wait(self, condition, subject):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _browser: condition(), subject)

    def await_texts(self, selector, texts):
        self.wait(lambda: self.texts(selector) == texts, f"{selector}: {texts}")


def address_of(report, folder):
    return (fleets.saved(report, folder, "html") / "report.html").as_uri()
