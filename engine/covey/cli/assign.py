"""covey assign"""

from collections import Counter
from pathlib import Path

import numpy as np

from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_output, check_outputs, report_to_terminal, whole_file_notes
from covey.cli.progress import showing_progress
from covey.data.files.paths import file_bytes
from covey.data.large import Large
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
            with streaming(source, table.reading, options.out.parent) as stream:
                counts = assign_whole(labeller, table, stream, file, format, project.names)
        else:
            labels, is_unusual, _ = labeller.assign(table)
            guarded = write_labels(table, labels, file, format, project.names, is_unusual)
            counts = Counter(unusual=int(np.count_nonzero(np.asarray(is_unusual))), guarded=guarded)
    summary = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}. Unlike any cluster: {counts['unusual']:,}."
    report_to_terminal(whole_file_notes(table, labeller.notes(table), counts), summary)
