"""covey assign"""

from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from covey.analysis.assignment import Assignment, assign, is_a_log
from covey.analysis.moves import moves_between
from covey.analysis.steps import units_for
from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_output, add_summary, check_outputs, report_to_terminal, write_summary
from covey.cli.progress import showing_progress
from covey.data.audit import notes_on
from covey.data.files.paths import file_bytes
from covey.data.large import Large
from covey.errors import CoveyError
from covey.export.delimited import guard_notes, write_frame
from covey.export.files import replacing
from covey.export.labels import format_of
from covey.export.project import Project, read_project, with_its_rows
from covey.scale.whole import assign_whole, write_units
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(prog="covey assign", description="Label FILE's rows with the clusters of a saved project.")
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_input(parser)
    add_output(parser)
    add_summary(parser)
    about = "write each ID's cluster in the project and in FILE, and whether it stayed, moved, is new or is gone"
    parser.add_argument("--moves", type=Path, metavar="CSV", help=about)
    options = parser.parse_args(arguments)
    paths = {name: path for name in ("out", "summary", "moves") if (path := getattr(options, name))}
    format = format_of(options.out)
    check_outputs([options.project, options.file], list(paths.values()))
    project = read_project(file_bytes(options.project))
    with showing_progress(), ExitStack() as stack:
        files = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
        source = stack.enter_context(opened(options))
        labeller, table, stream = project.labeller, project.labeller.read(source), None
        if isinstance(source, Large):
            stream = stack.enter_context(streaming(source, table.reading, options.out.parent))
        if stream and not is_a_log(labeller, table):
            if len(paths) > 1:
                raise CoveyError("Only --out can be written for a table that is too large to hold.")
            labeller, notes = labeller.for_table(table)
            tally = assign_whole(labeller, table, stream, files["out"], format, project.names)
            notes += notes_on(tally.findings, labeller.encoder.formats)
            unusual = tally.unusual
        else:
            assignment = units, found, notes = assign(labeller, source, table)
            tally = write_units(units, found, stream, files["out"], format, project.names)
            unusual = int(np.count_nonzero(np.asarray(found.is_unusual)))
            if options.summary:
                write_summary(units, found, project.names, files["summary"], options.summary)
            if options.moves or units.summary:
                notes += _moves(project, assignment, files.get("moves"))
    summary = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}. Unlike any cluster: {unusual:,}."
    report_to_terminal(notes + guard_notes(tally.guarded), summary)


def _moves(project: Project, assignment: Assignment, file: IO[bytes] | None) -> list[str]:
    work, labeller = with_its_rows(project), project.labeller
    before = units_for(work.source, work.recipe), labeller.labels
    moves = moves_between(labeller.id_column, before, (assignment.units, assignment.found.labels))
    if moves is None:
        if file:
            raise CoveyError("--moves needs a column of IDs that names each row in both tables.")
        return []
    if file:
        write_frame(moves.listing(project.names), file)
    return [
        moves.in_words(),
        *moves.counts(project.names).rename(columns=lambda title: title.split(":")[0]).to_string().splitlines(),
    ]
