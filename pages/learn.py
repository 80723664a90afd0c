"""Learn: why does it behave so?"""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from covey.lessons.base import Lesson, Scene
from covey.lessons.kmeans import KMeansSteps
from covey.lessons.registry import LESSONS
from covey.parameters import parameters_of
from pages.server.store import workspace
from pages.widgets.chart import chart, last_pick, new_picks
from pages.widgets.controls import control, named, parameter_control
from pages.widgets.jobs import wait_for
from pages.widgets.share import continue_with
from pages.widgets.text import safe


def page() -> None:
    space = workspace()
    for x, y in new_picks("placing", space.lesson.source.key):
        if isinstance(space.lesson, KMeansSteps):
            space.lesson = space.lesson.with_centre(x, y)
    lesson = space.lesson
    with st.sidebar:
        titles = {kind: f"{place}\\. {kind.title}" for place, kind in enumerate(LESSONS.values(), start=1)}
        control(
            st.radio, "Lesson", "lesson", type(lesson), space.turn_to, label_visibility="collapsed", **named(titles)
        )
        for name, declared in parameters_of(lesson).items():
            if name not in lesson.unused():
                store = partial(_change, name, starts_over=bool(declared.options))
                parameter_control(declared, f"{lesson.title}-{name}", getattr(lesson, name), store)
        if isinstance(lesson, KMeansSteps):
            _starts(lesson)
    scene = wait_for("lesson", lesson, lesson.scene)
    with st.sidebar:
        last = scene.last_step
        if last > 3:
            step = min(lesson.step, last)
            control(st.slider, "Step", f"step of {last}", step, partial(_change, "step"), min_value=0, max_value=last)
        about = "A match is the adjusted Rand index: 100% for the same groups, and 0% for chance."
        control(st.toggle, "Reveal the true groups", "reveal", lesson.reveal, partial(_change, "reveal"), help=about)
        about = "Carry on with these rows and this method in the other pages."
        if st.button("Explore this data", icon=":material/arrow_forward:", help=about, type="tertiary"):
            continue_with(lesson.source, scene.recipe)
    with st.container(key="projected", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.header(lesson.question)
            _stepper(lesson, scene)
        st.markdown(f"**{safe(scene.answer)}**")
        for place, (column, panel) in enumerate(zip(st.columns(2, gap="medium"), scene.panels, strict=True)):
            with column, st.container(gap=None):
                st.caption(safe(panel.title))
                if isinstance(lesson, KMeansSteps) and not place:
                    picking = {"mode": "place", "confirmed": last_pick(), "made_for": lesson.source.key}
                    chart(panel.figure, "placing", picking=picking)
                else:
                    chart(panel.figure, f"panel-{place}")
        st.markdown(scene.notice)


def _change(name: str, value: Any, starts_over: bool = False) -> None:
    space = workspace()
    space.lesson = replace(space.lesson, **{name: value})
    if starts_over:
        space.lesson = replace(space.lesson, step=0, reveal=False)


def _stepper(lesson: Lesson, scene: Scene) -> None:
    step, last = min(lesson.step, scene.last_step), scene.last_step
    if not last and not isinstance(lesson, KMeansSteps):
        return

    def move(steps: int) -> None:
        """From the workspace's step, so that quick clicks all count."""
        _change("step", max(0, min(workspace().lesson.step, last) + steps))

    with st.container(horizontal=True, width="content", gap="xsmall", wrap=False):
        st.button("Back", on_click=move, args=(-1,), disabled=not step)
        st.button("Forward", on_click=move, args=(1,), disabled=step == last, type="primary")
        st.button("End", on_click=_change, args=("step", 999), disabled=step == last)


def _starts(lesson: KMeansSteps) -> None:
    def start(is_lucky: bool) -> None:
        workspace().lesson = lesson.with_start(is_lucky)

    with st.container(horizontal=True, gap="xsmall"):
        st.button("Good start", on_click=start, args=(True,))
        st.button("Unlucky start", on_click=start, args=(False,))
    st.button("Clear the centres", on_click=_change, args=("centres", (), True), disabled=not lesson.centres)
