"""The current table and result, as every page gets them."""

import streamlit as st

from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.run import Prepared, Result, prepare
from covey.analysis.pipeline.steps import units_for
from covey.analysis.work.outcome import result_for
from covey.data.steps.units import Units
from pages.server.store import workspace
from pages.server.workspace import Shown
from pages.widgets.actions import current_work
from pages.widgets.jobs import wait_for
from pages.widgets.undo import return_to_shown


def current_units() -> Units:
    source, recipe = current_work().source, current_work().recipe
    return wait_for("steps", (source.key, recipe), lambda: units_for(source, recipe))


def current_prepared() -> Prepared:
    source, recipe = current_work().source, current_work().recipe
    return wait_for("prepare", (source.key, recipe), lambda: prepare(source, recipe))


def current_result() -> Shown:
    space, work = workspace(), current_work()

    def judged() -> Result:
        result = result_for(work)
        verdict_of(result)
        return result

    earlier = space.shown
    if earlier and earlier.has_the_result_of(work):
        result = earlier.result
    else:
        result = wait_for("result", (work.source.key, work.recipe, work.saved), judged, return_to_shown)
    shown = space.show(work, result)
    if shown is None:  # another tab changed the work during the fit
        st.rerun()
    st.session_state.work = shown.work
    return shown
