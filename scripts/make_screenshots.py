"""Write the manual's pictures to docs/images. Needs Chromium and the `dev` extra."""

import io
import sys

from PIL import Image
from playwright.sync_api import sync_playwright

from covey.home import APP_FOLDER

sys.path.append(str(APP_FOLDER / "tests" / "browser"))
from driver import Visitor, launch, serving

FOLDER = APP_FOLDER / "docs" / "images"
SIZE = (1440, 900)


def picture_of(visitor):
    visitor.page.mouse.move(SIZE[0] / 2, 2)
    visitor.settle()
    return Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")


def save(visitor, name):
    picture_of(visitor).save(FOLDER / f"{name}.png", optimize=True)


def the_guide(visitor):
    visitor.upload(APP_FOLDER / "sample_data" / "purchases.csv")
    save(visitor, "data")
    for page in ("Cluster", "How many", "Explain"):
        visitor.go(page)
        save(visitor, page.lower().replace(" ", "-"))


def the_balls(visitor):
    visitor.select("Or try a sample", "Twelve blobs")
    visitor.go("Cluster")
    visitor.select("Method", "RSPCE")
    save(visitor, "balls")


def the_link_loop(visitor):
    """A frame before the link, one after its first click, and one after its second."""
    visitor.go("Steer")
    marks = visitor.marks()
    clusters = sorted({name for _, _, name in marks.values()})[:2]
    frames = [picture_of(visitor)]
    for cluster in clusters:
        own = {row: complex(x, y) for row, (x, y, name) in marks.items() if name == cluster}
        middle = sum(own.values()) / len(own)
        visitor.click(min(own, key=lambda row: abs(own[row] - middle)))
        frames.append(picture_of(visitor))
    first, *rest = frames
    first.save(FOLDER / "steer.gif", save_all=True, append_images=rest, duration=[1200, 1000, 3000], loop=0)


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as url:
        browser = launch(playwright)
        for scene in (the_link_loop, the_balls, the_guide):
            scene(Visitor(browser, url, size=SIZE))
