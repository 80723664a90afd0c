"""From the second click to the repainted chart, in Chromium."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, row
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


if __name__ == "__main__":
    header("Rows", "Method", "Median", "Slowest of 8", "Target")
    with sync_playwright() as playwright, serving() as url, tempfile.TemporaryDirectory() as folder:
        for rows, target in ((5000, 300), (100_000, 1000)):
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
