import pytest
from helpers import serving
from phones import CHROMIUM, MOVABLE_CLOCK, PATIENCE
from playwright.sync_api import sync_playwright


@pytest.fixture
def phone():
    """Opens pages, each on a device of its own. None may have an error, reach elsewhere or be too wide."""
    pages, trouble = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def open_page(link, script="", width=360, height=640):
            device = browser.new_context(viewport={"width": width, "height": height}, has_touch=True)
            device.add_init_script(MOVABLE_CLOCK)
            page = device.new_page()
            page.set_default_timeout(PATIENCE)
            page.add_init_script(script)
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("request", lambda request: "//127.0.0.1:" in request.url or trouble.append(request.url))
            page.goto(link)
            pages.append(page)
            return page

        yield open_page
        assert not trouble
        assert all(page.evaluate("document.documentElement.scrollWidth <= innerWidth") for page in pages)


@pytest.fixture
def link():
    with serving() as (_, link):
        yield link
