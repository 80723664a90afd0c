"""Any run of actions: undo restores all, a project changes nothing, and no name or link moves to other rows."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
from analyst import Analyst
from helpers import blobs, file_of
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from covey import CoveyError
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.steering.actions import add_links, relink
from covey.analysis.work.history import History
from covey.analysis.work.outcome import result_for
from covey.analysis.work.rereading import reread
from covey.analysis.work.way_back import go_back, restore, set_aside
from covey.analysis.work.work import Work
from covey.constraints.links import Link
from covey.data.reading import Reading
from covey.export.project import open_project

TABLES = [
    file_of(pd.DataFrame(blobs([[0, 0], [9, 0], [0, 9], [9, 9]], 12, seed=seed)[0]).sample(frac=1, random_state=seed))
    for seed in range(2)
]
START = Recipe(method="kmeans", settings={"n_clusters": 4})
PLACES = st.integers(0, 47)


def on_screen(answer):
    return answer.all_labels().tolist(), answer.colour_labels.tolist(), dict(answer.own_names)


class Working(RuleBasedStateMachine):
    """Beside the work, it keeps its own record of what was said about which rows of which table."""

    def __init__(self):
        super().__init__()
        self.analyst = Analyst(Work(TABLES[0], START))
        self.names, self.links = {}, []

    def do(self, action, *arguments, **options):
        """Every action is also undone and redone."""
        analyst = self.analyst
        before, seen = analyst.work, on_screen(analyst.answer)
        try:
            work = action(before, *arguments, **options)
            result_for(work)
        except CoveyError:
            return False
        now = on_screen(analyst.do(lambda _: work))
        if work != before:
            assert on_screen(analyst.step(History.undo)) == seen and analyst.work == before
            assert on_screen(analyst.step(History.redo)) == now and analyst.work == work
        return True

    def number_at(self, place):
        return int(self.analyst.answer.labels[place % len(self.analyst.answer.labels)])

    @rule(k=st.integers(2, 7))
    def change_k(self, k):
        self.do(Work.change_settings, n_clusters=k)

    @rule(method=st.sampled_from(["kmeans", "dbscan", "hierarchical"]), seed=st.integers(0, 1))
    def change_method(self, method, seed):
        self.do(lambda work: work.use_method(method, 3).edit(seed=seed))

    @rule(weight=st.sampled_from([0.2, 1.0]), encoding=st.sampled_from([None, "cp1252"]))
    def change_columns_and_reading(self, weight, encoding):
        self.do(lambda work: reread(work.edit_preparation(weights={"x0": weight}), Reading(encoding=encoding)))

    @rule(place=PLACES)
    def name(self, place):
        answer, number, text = self.analyst.answer, self.number_at(place), f"Name {len(self.names)}"
        if number >= 0:
            self.names[text] = self.analyst.work.source, answer.all_labels() == number
            self.do(Work.rename, answer, number, text)
            assert self.analyst.answer.own_names[number] == text

    @rule(places=st.lists(PLACES, min_size=2, max_size=3), together=st.booleans())
    def link(self, places, together):
        prepared = self.analyst.answer.result.prepared
        rows = tuple(place % len(prepared.rows) for place in places[: None if together else 2])
        if self.do(add_links, prepared, [Link(rows, together)]):
            self.links.append((self.analyst.work.source, set(prepared.rows[list(rows)].tolist()), together))

    @precondition(lambda self: self.analyst.work.recipe.links)
    @rule()
    def delete_a_link(self):
        self.do(relink, self.analyst.answer.result.prepared, self.analyst.work.recipe.links[1:])

    @rule(place=PLACES, is_lasso=st.booleans())
    def set_rows_aside(self, place, is_lasso):
        answer, before = self.analyst.answer, self.analyst.work
        is_dropped = answer.labels == self.number_at(place)
        if is_lasso:
            is_dropped = np.arange(len(answer.labels)) % 5 == place % 5
        if is_dropped.any() and self.do(set_aside, answer.result, is_dropped):
            assert go_back(self.analyst.work).recipe == before.recipe

    @precondition(lambda self: self.analyst.work.recipe.aside)
    @rule()
    def go_back(self):
        before, links = self.analyst.work, self.analyst.linked_rows()
        if self.do(go_back):
            assert (self.analyst.work.names, self.analyst.work.pins) == (before.names, before.pins)
            for rows, together in links:
                assert any(set(rows) <= set(wide) and kind == together for wide, kind in self.analyst.linked_rows())

    @rule()
    def pin(self):
        self.do(Work.pin, self.analyst.work.recipe)

    @precondition(lambda self: self.analyst.work.pins)
    @rule(place=PLACES, action=st.sampled_from([restore, Work.unpin]))
    def use_or_unpin(self, place, action):
        pins = self.analyst.work.pins
        self.do(action, pins[place % len(pins)])

    @precondition(lambda self: len(self.analyst.space.history.past) > 5)
    @rule(source=st.sampled_from(TABLES))
    def load_a_table(self, source):
        self.do(lambda _: Work(source, START))

    @rule(move=st.sampled_from([History.undo, History.redo]))
    def undo_or_redo(self, move):
        self.analyst.step(move)

    @invariant()
    def a_project_changes_nothing(self):
        work, reopened = self.analyst.work, open_project(self.analyst.saved())[0].work
        assert reopened.source.key == work.source.key and reopened.numberings == work.numberings
        assert replace(reopened, source=work.source) == work
        assert on_screen(Analyst(reopened).answer) == on_screen(self.analyst.answer)

    @invariant()
    def numbers_have_no_gaps(self):
        assert sorted(self.analyst.answer.numbers) == list(range(self.analyst.answer.result.k))

    @invariant()
    def names_are_on_their_rows(self):
        for number, text in self.analyst.answer.own_names.items():
            (source, was_named), is_named = self.names[text], self.analyst.answer.all_labels() == number
            assert source is self.analyst.work.source
            assert 2 * (was_named & is_named).sum() > max(was_named.sum(), is_named.sum())

    @invariant()
    def links_are_on_their_rows(self):
        made = [(rows, kind) for source, rows, kind in self.links if source is self.analyst.work.source]
        for rows, together in self.analyst.linked_rows():
            assert any(set(rows) <= own and together == kind for own, kind in made)


TestWorking = Working.TestCase
TestWorking.settings = settings(
    max_examples=8 * int(os.environ.get("FUZZ", 1)),
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
