"""Thirty students move the lessons' sliders at once, on a fresh server. They speak Streamlit's protocol on loopback."""

import asyncio
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from measure import header, row
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from covey.analysis.pipeline.recipe import Recipe
from covey.data.sources.catalogue import Generated
from covey.export.share import Analysis, to_text
from covey.lessons.registry import LESSONS

sys.path.extend(str(Path(__file__).parents[1] / each) for each in (".", "tests/browser"))
from driver import serving

from pages.widgets.text import safe

STUDENTS, SECONDS = 30, 40
STARTS = [kind() for kind in LESSONS.values()]
STARTS[0], STARTS[-1] = STARTS[0].with_start(False), type(STARTS[-1])(part="questions")
SLIDERS = {"Step": "step", "Separation": "separation", "Ask each method for": "k", "DBSCAN's radius": "eps"}


class Session:
    def __init__(self, socket, page):
        self.socket, self.page = socket, page

    async def rerun(self, query="", widget=None, **value):
        """The elements of the page, by kind."""
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, query
        if widget:
            message.rerun_script.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(message.SerializeToString())
        elements = {}
        while (reply := ForwardMsg.FromString(await self.socket.recv())).WhichOneof("type") != "script_finished":
            if kind := reply.delta.new_element.WhichOneof("type"):
                elements.setdefault(kind, []).append(getattr(reply.delta.new_element, kind))
        assert "exception" not in elements
        return elements


def stream(url):
    return connect(f"ws{url[4:]}/_stcore/stream", subprotocols=["streamlit"], max_size=None, compression=None)


async def student(url, number, pause, seen):
    chance, lesson, times = random.Random(number), STARTS[number % len(STARTS)], []
    async with stream(url) as socket:
        session, end = Session(socket, "learn"), time.monotonic() + SECONDS
        elements = await session.rerun(f"open={to_text(lesson)}")
        while time.monotonic() < end:
            await asyncio.sleep(chance.uniform(0, 2 * pause))
            (slider,) = elements["slider"]
            value = slider.min + slider.step * chance.randint(0, round((slider.max - slider.min) / slider.step))
            start = time.monotonic()
            elements = await session.rerun("", slider.id, double_array_value={"data": [value]})
            times.append(time.monotonic() - start)
            name = SLIDERS[slider.label]
            lesson = type(lesson)(**vars(lesson) | {name: type(getattr(lesson, name))(value)})
            seen.append((lesson, [each.body for each in elements["markdown"]]))
    return times


async def hog(url, number):
    """A million rows of fifty columns, in the largest blocks, again and again."""
    for seed in range(100):
        heavy = Recipe(method="rspce", settings={"block_size": 20_000, "n_blocks": 50}, seed=seed)
        query = f"open={to_text(Analysis(Generated(1_000_000, 50, 40, random_state=number), heavy))}"
        async with stream(url) as socket:
            session = Session(socket, "cluster")
            agree = (await session.rerun(query))["button"][0]
            await session.rerun(query, agree.id, trigger_value=True)


async def lesson_hour(url, pause, hogs):
    seen, heavy = [], [asyncio.create_task(hog(url, number)) for number in range(hogs)]
    times = np.concatenate(await asyncio.gather(*(student(url, number, pause, seen) for number in range(STUDENTS))))
    assert all(each.cancel() for each in heavy), "A heavy job failed."
    return times, seen


if __name__ == "__main__":
    header("Mean pause", "Heavy jobs", "Updates", "Median", "95%", "Slowest", "Not their own state")
    for pause, hogs in ((1, 0), (0, 0), (1, 1), (1, 3)):
        with serving(stdout=subprocess.DEVNULL) as url:
            times, seen = asyncio.run(lesson_hour(url, pause, hogs))
        strays = sum(f"**{safe(lesson.scene().answer)}**" not in texts for lesson, texts in seen)
        row(f"{pause} s", hogs, len(times), *(f"{each:.2f} s" for each in np.quantile(times, [0.5, 0.95, 1])), strays)
