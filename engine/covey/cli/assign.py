"""covey assign"""

from pathlib import Path

import numpy as np

from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_output, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.data.audit import notes_on
from covey.data.files.paths import file_bytes
from covey.data.large import Large
from covey.export.delimited import guard_notes
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.export.project import read_project
from covey.scale.whole import assign_whole
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(prog="covey assign", description="Label FILE's rows with the clusters of a saved project.")
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_input(parser)
    add_output(parser)
    options = parser.parse_args(arguments)
    format = format_of(options.out)
    check_outputs([options.project, options.file], [options.out])
    project = read_project(file_bytes(options.project))
    with showing_progress(), replacing(options.out) as file, opened(options) as source:
        labeller, table = project.labeller, project.labeller.read(source)
        if isinstance(source, Large):
            labeller, notes = labeller.for_table(table)
            with streaming(source, table.reading, options.out.parent) as stream:
                tally = assign_whole(labeller, table, stream, file, format, project.names)
            notes += notes_on(tally.findings, labeller.encoder.formats)
            unusual, guarded = tally.unusual, tally.guarded
        else:
            found, notes = labeller.assign(table)
            guarded = write_labels(table, found.labels, file, format, project.names, found.is_unusual)
            unusual = int(np.count_nonzero(np.asarray(found.is_unusual)))
    summary = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}. Unlike any cluster: {unusual:,}."
    report_to_terminal(notes + guard_notes(guarded), summary)
