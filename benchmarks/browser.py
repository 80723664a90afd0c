"""Times in Chromium: from a click to the repainted chart, and from a launch to the first result."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import command, header, row
from playwright.sync_api import sync_playwright

import covey

sys.path.append(str(Path(__file__).parents[1] / "tests" / "browser"))
from driver import Visitor, launch, serving

_TIME_NEXT_PAINT = """window.nextPaint = new Promise((resolve) => {
  let start;
  addEventListener("pointerup", () => (start = performance.now()), { once: true, capture: true });
  const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  new MutationObserver(painted).observe(chart.frame, { attributeFilter: ["data-paints"] });
}), null"""


def click_times(visitor):
    marks, times = list(visitor.marks().values()), []
    for first, second in np.random.default_rng(0).choice(len(marks), (9, 2), replace=False):
        visitor.page.mouse.click(*marks[first][:2])
        visitor.chart(_TIME_NEXT_PAINT)
        visitor.page.mouse.click(*marks[second][:2])
        times.append(visitor.page.evaluate("window.nextPaint"))
        visitor.settle()
    return times[1:]


_TIME_NEXT_RUN = """window.nextRun = new Promise((resolve) => {
  let start, ran;
  for (const kind of ["pointerup", "keyup"]) addEventListener(kind, () => (start ??= performance.now()), { once: true, capture: true });
  const running = () => !document.querySelector('[data-test-script-state="notRunning"]');
  new MutationObserver(() => (ran ||= running())).observe(document.body, { attributeFilter: ["data-test-script-state"], subtree: true });
  const look = () => {
    const isDone = start && ran && !running() && !document.querySelector(".covey-chart:not([data-paints])");
    isDone ? resolve(performance.now() - start) : requestAnimationFrame(look);
  };
  look();
}), null"""


def timed(visitor, act):
    visitor.page.evaluate(_TIME_NEXT_RUN)
    act()
    took = visitor.page.evaluate("window.nextRun")
    visitor.settle()
    return took


def page_times(table):
    """Each page's first visit, with all its background work, and the median of three returns to it."""
    pages = ("Cluster", "How many", "Steer", "Compare", "Explain", "Learn", "Data")
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        serving(stdout=subprocess.DEVNULL) as url,
    ):
        table.to_parquet(file := Path(folder) / "t.parquet")
        visitor = Visitor(launch(playwright), url)
        visitor.context.set_default_timeout(300_000)
        visitor.upload(file)
        links = visitor.page.get_by_test_id("stTopNavLink").locator("visible=true")
        first, *later = ([timed(visitor, links.filter(has_text=page).first.click) for page in pages] for _ in range(4))
        cells = {
            page: f"{a / 1000:.1f} s, {b:.0f} ms"
            for page, a, b in zip(pages, first, np.median(later, axis=0), strict=True)
        }
        visitor.go("Cluster")
        visitor.select("Method", "RSPCE")
        slider = visitor.page.get_by_role("slider", name="Ball threshold")
        moves = [timed(visitor, lambda: slider.press("ArrowRight")) for _ in range(5)]
        return cells | {"Ball threshold": f"{np.median(moves):.0f} ms"}


def launches():
    header("Launch", "First page", "First result", "covey --help")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as kernels:
        for name in ("First", "Later", "Later", "Later"):
            page = (chromium := launch(playwright)).new_page()
            time.sleep(1)  # the browser's own start
            start = time.perf_counter()
            with serving(environment={"NUMBA_CACHE_DIR": kernels}, stdout=subprocess.DEVNULL) as url:
                page.goto(url + "/cluster" * (name == "Later"))
                page.get_by_text("Method" if name == "Later" else "compiling its engine").first.wait_for()
                first_page = time.perf_counter() - start
                if name == "First":
                    page.get_by_role("button", name="Find clusters").click()
                page.locator(".st-key-scatter [data-paints]").wait_for()
                first_result = time.perf_counter() - start
                time.sleep(20 * (name == "First"))  # the other methods' kernels
            chromium.close()
            row(name, f"{first_page:.1f} s", f"{first_result:.1f} s", f"{command('-m', 'covey', '--help')[0]:.2f} s")


if __name__ == "__main__":
    launches()
    header("Rows", "Method", "Median", "Slowest of 8", "Target")
    with (
        sync_playwright() as playwright,
        serving(stdout=subprocess.DEVNULL) as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        for rows, target in ((5000, 150), (100_000, 1000)):
            pd.DataFrame(covey.make_mixture(rows, 2, 12)[0], columns=["x", "y"]).to_csv(
                file := Path(folder) / "t.csv", index=False
            )
            for method in sys.argv[1:] or ["SSMD"]:
                visitor = Visitor(launch(playwright), url)
                visitor.upload(file)
                visitor.go("Steer")
                visitor.select("Method", method)
                times = click_times(visitor)
                row(f"{rows:,}", method, f"{np.median(times):.0f} ms", f"{max(times):.0f} ms", f"{target} ms")
