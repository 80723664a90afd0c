import pytest
from driver import CHROMIUM, Visitor, launch, new_context, serving
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield launch(playwright, "--js-flags=--no-turbofan --no-maglev")  # no page lives long enough to repay them


@pytest.fixture(scope="session")
def url(browser):
    with serving() as url:
        yield url


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that the scripts are fetched and compiled once. Without its cookie, each visitor is a new one."""
    return new_context(browser, reduced_motion="reduce")


@pytest.fixture
def visitor(browser, url, context):
    visitor = Visitor(browser, url, context=context)
    yield visitor
    for page in context.pages:
        page.close()
    context.clear_cookies()
    assert visitor.errors == []
    assert [each for each in visitor.requests if not each.startswith((url, "data:", "blob:"))] == []
