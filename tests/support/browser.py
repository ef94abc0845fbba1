"""The system's Chromium, kept from reaching anything but the page under test."""

import csv
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
NAMES = ("chromium", "chromium-browser", "google-chrome")
_STARTED = (
    "document.querySelector('.sk-tools')"
    " && !document.querySelector('[data-feature]:not([data-started]), .sk [aria-busy]')"
)
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium(executable):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[_LOOPBACK_ONLY])
        yield browser
        browser.close()


def visit(page, url):
    page.goto(url)
    settle(page)


def settle(page):
    page.wait_for_function(_STARTED)


def follow(page, link):
    """Clicks a link to another page, and waits for that page, also under instant navigation."""
    page.evaluate("document.querySelector('h1').dataset.left = ''")
    link.click()
    page.wait_for_function(f"!document.querySelector('[data-left]') && {_STARTED}")


def set_query(page, pairs):
    """As if the reader went back to this address, which is quicker than loading it."""
    page.evaluate(
        "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }",
        f"?{urlencode(pairs)}",
    )
    settle(page)


def query(page):
    return parse_qs(urlsplit(page.url).query)


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def names(page):
    return page.locator(".sk-results tbody th a")


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CSV").click()
    return list(csv.DictReader(started.value.path().read_text().splitlines()))


def search(page, text, key="Control+k"):
    page.keyboard.press(key)
    page.get_by_role("combobox", name="Search").fill(text)
    return page.locator("#sk-hits").get_by_role("option")
