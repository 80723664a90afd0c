"""The current table and result, as every page gets them."""

from covey.analysis.run import Prepared, Result, prepare, run
from covey.analysis.verdict import verdict_of
from pages.widgets.jobs import wait_for
from pages.widgets.store import workspace
from pages.widgets.workspace import Shown


def current_prepared() -> Prepared:
    source, recipe = workspace().source, workspace().recipe
    return wait_for("prepare", (source.key, recipe), lambda: prepare(source, recipe))


def current_result() -> Shown:
    source, recipe = workspace().source, workspace().recipe

    if (shown := workspace().shown) and shown.result.recipe == recipe:  # a change of source clears it
        return shown

    def work() -> Result:
        verdict_of(result := run(source, recipe))
        return result

    return workspace().show(wait_for("result", (source.key, recipe), work, workspace().return_to_shown))
