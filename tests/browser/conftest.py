import pytest
from driver import CHROMIUM, Visitor, launch, serving
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def url(browser):
    with serving() as url:
        yield url


@pytest.fixture
def visitor(browser, url):
    visitor = Visitor(browser, url)
    yield visitor
    visitor.context.close()
    assert visitor.errors == []
    assert [each for each in visitor.requests if not each.startswith((url, "data:", "blob:"))] == []
