"""covey assign"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from covey.analysis.assigning.assignment import Assignment, assign
from covey.analysis.assigning.moves import Moves, moves_between
from covey.analysis.pipeline.outside import answer_of_new_rows
from covey.analysis.pipeline.steps import units_for
from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_further_outputs, add_output, check_is_summed_up, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.data.files.paths import file_bytes
from covey.data.names import matched_names
from covey.data.preparing.audit import notes_on
from covey.errors import CoveyError
from covey.export.delimited import guard_notes, write_frame
from covey.export.files import replacing
from covey.export.labels import format_of
from covey.export.project import Project, read_project, with_its_rows
from covey.scale.whole import Output, assign_whole, write_table, write_units
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(prog="covey assign", description="Label FILE's rows with the clusters of a saved project.")
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_input(parser)
    add_output(parser)
    add_further_outputs(parser)
    about = "write each ID's cluster in the project and in FILE, and whether it stayed, moved, is new or is gone"
    parser.add_argument("--moves", type=Path, metavar="CSV", help=about)
    options = parser.parse_args(arguments)
    paths = {name: path for name in ("out", "summary", "moves", "report") if (path := getattr(options, name))}
    format = format_of(options.out)
    check_outputs([options.project, options.file], list(paths.values()))
    project = read_project(file_bytes(options.project))
    with showing_progress(), ExitStack() as stack:
        files = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
        source, output = stack.enter_context(opened(options)), Output(files["out"], format, project.names)
        labeller, table = project.labeller, project.labeller.read(source)
        stream = stack.enter_context(streaming(source, table.reading, options.out.parent))
        moves, assignment = None, assign(labeller, source, table)  # of a sample, unless the file is held or is a log
        units, found, notes = assignment
        if options.summary:
            check_is_summed_up(units)
            write_table(units.table, found, Output(files["summary"], format_of(options.summary), project.names))
        if stream and not units.summary:
            labeller, notes = labeller.for_table(table)
            tally = assign_whole(labeller, table, stream, output)
            notes, unusual = notes + notes_on(tally.findings, labeller.encoder.formats), tally.unusual
        else:
            tally, unusual = write_units(units, found, stream, output), int(np.sum(np.asarray(found.is_unusual)))
            moves = _moves(project, assignment) if options.moves or options.report or units.summary else None
        if options.moves:
            if moves is None:
                raise CoveyError(
                    "--moves needs a column of IDs that names each row of both tables, and tables that fit in memory."
                )
            write_frame(moves.listing(project.names), files["moves"])
        if options.report:
            _write_report(project, assignment._replace(notes=notes), moves, files["report"])
    summary = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}. Unlike any cluster: {unusual:,}."
    report_to_terminal([*notes, *guard_notes(tally.guarded), *_moves_as_text(moves, project)], summary)


def _moves(project: Project, assignment: Assignment) -> Moves | None:
    work, labeller = with_its_rows(project), project.labeller
    before = units_for(work.source, work.recipe), labeller.labels
    return moves_between(labeller.id_column, before, (assignment.units, assignment.found.labels))


def _moves_as_text(moves: Moves | None, project: Project) -> list[str]:
    if moves is None:
        return []
    counts = moves.counts(project.names).rename(columns=lambda title: title.split(":")[0])
    return [moves.in_words(), *counts.to_string().splitlines()]


def _write_report(project: Project, assignment: Assignment, moves: Moves | None, file: IO[bytes]) -> None:
    from covey.export.report import write_assignment_report  # the charts are slow to import

    units, found, notes = assignment
    choices = project.work.recipe.preparation.only(list(units.table.frame))
    features = matched_names(project.labeller.encoder.formats, units.table.frame).values()
    choices = replace(choices, roles=choices.roles | dict.fromkeys(features, "feature"))
    answer = answer_of_new_rows(units, found.labels, choices.changed(), project.names, project.colours)
    write_assignment_report(answer, project.name, notes, moves, project.names, file)
