"""covey assign"""

from pathlib import Path

from covey.cli import Parser
from covey.cli.output import add_output, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.data.sources import File
from covey.data.table import file_bytes
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.export.project import read_project
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(prog="covey assign", description="Label FILE's rows with the clusters of a saved project.")
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_output(parser)
    options = parser.parse_args(arguments)
    format = format_of(options.out)
    check_outputs([options.project, options.file], [options.out])
    with showing_progress(), replacing(options.out) as file:
        project = read_project(file_bytes(options.project))
        table = project.labeller.read(File(options.file.name, file_bytes(options.file)))
        labels, is_unusual = project.labeller.assign(table)
        write_labels(table, labels, file, format, project.names, is_unusual)
    summary = f"Wrote {counted(len(table), 'row')} to {options.out}. Unlike any cluster: {is_unusual.sum():,}."
    report_to_terminal(project.labeller.notes(table), summary)
