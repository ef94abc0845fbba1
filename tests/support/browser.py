"""The system's Chromium, kept from reaching anything but the page under test."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
NAMES = ("chromium", "chromium-browser", "google-chrome")
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium(executable):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[_LOOPBACK_ONLY])
        yield browser
        browser.close()


def visit(page, url):
    page.goto(url)
    page.wait_for_function(
        "document.querySelector('.sk-tools') && !document.querySelector('[data-feature][hidden]')"
    )


def search(page, text, key="/"):
    page.keyboard.press(key)
    page.get_by_role("combobox", name="Search").fill(text)
    return page.get_by_role("listbox").get_by_role("option")
