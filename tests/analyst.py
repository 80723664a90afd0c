"""The user's work, driven without a page."""

import io

from covey.analysis.steering.actions import add_links
from covey.analysis.work.history import History
from covey.analysis.work.outcome import result_for
from covey.analysis.work.way_back import set_aside
from covey.analysis.work.work import Work
from covey.constraints.links import Link
from covey.export.project import write_project
from pages.server.workspace import Workspace


class Analyst:
    """Drives the user's work as the dashboard does: act, then look at the answer."""

    def __init__(self, work):
        self.space = Workspace(History(work))
        self.look()

    @property
    def work(self):
        return self.space.work

    def look(self):
        self.answer = self.space.show(self.work, result_for(self.work))
        return self.answer

    def step(self, move):
        self.space.step(self.work, move)
        return self.look()

    def do(self, action, *arguments, **options):
        return self.step(lambda history: history.then(action(history.work, *arguments, **options)))

    def link(self, *rows, together=True):
        return self.do(add_links, self.answer.result.prepared, [Link(rows, together)])

    def set_aside(self, is_dropped):
        return self.do(set_aside, self.answer.result, is_dropped)

    def rename(self, number, text):
        return self.do(Work.rename, self.answer, number, text)

    def saved(self):
        file = io.BytesIO()
        write_project(self.work, self.answer, file)
        return file.getvalue()

    def linked_rows(self):
        """The links, by row of the whole table."""
        rows = self.answer.result.prepared.rows
        return {(tuple(rows[list(link.rows)].tolist()), link.together) for link in self.work.recipe.links}
