"""Start the dashboard, and use it as a person would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(*arguments, command=(sys.executable, "-m", "covey"), environment=None, path="", **options):
    port = free_port()
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | (environment or {})
    server = subprocess.Popen([*command, *arguments, "--port", str(port)], env=environment, **options)
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(1200):
            try:
                urlopen(f"{url}{path}/_stcore/health").close()
                break
            except OSError:
                assert server.poll() is None, "The server stopped."
                time.sleep(0.05)
        yield url
    finally:
        server.kill()
        server.wait()


def launch(playwright, *flags):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader", *flags])


def new_context(browser, theme="light", size=(1440, 900), **options):
    return browser.new_context(viewport={"width": size[0], "height": size[1]}, color_scheme=theme, **options)


class Visitor:
    def __init__(self, browser, url, path="", theme="light", size=(1440, 900), context=None):
        """With another visitor's `context`, it is a second tab of that browser."""
        self.url = url
        self.context = context or new_context(browser, theme, size)
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(f"{url}/{path}")
        self.headline.wait_for()
        self.settle()

    @property
    def headline(self):
        return self.page.get_by_test_id("stMain").get_by_role("heading", level=2).first

    def settle(self):
        """Wait until the page has been idle, with its charts drawn, for a little while."""
        self.page.evaluate("window.idleSince = null")
        self.page.wait_for_function(
            """() => {
              const busy = !document.querySelector('[data-test-script-state="notRunning"]')
                || document.querySelector('.covey-chart:not([data-paints]), [data-testid="stSkeleton"]');
              window.idleSince = busy ? null : window.idleSince ?? performance.now();
              return !busy && performance.now() - window.idleSince > 350;
            }""",
            polling=20,
        )
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1000)

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).locator("visible=true").first.click()
        self.settle()

    def refresh(self):
        self.page.reload()
        self.headline.wait_for()
        self.settle()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).locator("visible=true").first.click()
        self.settle()

    def tab(self, name):
        self.press(name, "tab")

    def toggle(self, label):
        self.page.get_by_text(label, exact=True).first.click()
        self.settle()

    def select(self, label, option):
        self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True)).get_by_role(
            "combobox"
        ).click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=re.compile(f"^{re.escape(option)}(: .*)?$")).first.click()
        self.settle()

    def slide(self, label, steps, settle=True):
        self.page.get_by_role("slider", name=label).focus()
        for _ in range(abs(steps)):
            self.page.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")
        if settle:
            self.settle()

    def upload(self, path, label="Upload your table"):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            uploader.locator("input[type=file]").set_input_files(path)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).locator("visible=true").first.click()
        return started.value.path()

    def chart(self, script, argument=None, key="scatter"):
        """Evaluate `script` with the chart's own object as `chart`."""
        return self.page.locator(f".st-key-{key} .covey-chart").evaluate(
            f"(frame, argument) => {{ const chart = frame.chart; return {script}; }}", argument
        )

    def marks(self):
        """Each visible row's place on the screen, and its cluster's name."""
        marks = self.chart("[...chart.marks()].map((mark) => [mark.row, mark.x, mark.y, mark.trace.name])")
        box = self.page.locator(".st-key-scatter .covey-chart").bounding_box()
        return {row: (box["x"] + x, box["y"] + y, name) for row, x, y, name in marks}

    def click(self, *rows):
        marks = self.marks()
        for row in rows:
            self.page.mouse.click(*marks[row][:2])
        self.settle()

    def zoom(self):
        return self.chart("[...chart.plot._fullLayout.xaxis.range, ...chart.plot._fullLayout.yaxis.range]")

    def drag(self, *points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=4)
        self.page.mouse.up()
        self.settle()
