"""covey cluster"""

from pathlib import Path

import numpy as np

from covey.analysis.answer import Answer
from covey.analysis.run import run
from covey.analysis.verdict import verdict_of
from covey.cli import Parser
from covey.cli.output import add_output, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_recipe_options, recipe_of
from covey.data.sources import File
from covey.data.table import file_bytes
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.export.project import write_project
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(
        prog="covey cluster", description="Write FILE's rows, in order and as typed, with a cluster column."
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    add_output(parser)
    parser.add_argument(
        "--save", type=Path, metavar="PROJECT", help="also save a project, for `covey assign` and the dashboard"
    )
    add_recipe_options(parser)
    options = parser.parse_args(arguments)
    recipe, format = recipe_of(options), format_of(options.out)
    check_outputs([options.file], list(filter(None, [options.out, options.save])))
    with showing_progress(), replacing(options.out) as file:
        result = run(source := File(options.file.name, file_bytes(options.file)), recipe)
        verdict, table = verdict_of(result), result.prepared.table
        write_labels(table, result.labels, file, format)
        if options.save:
            with replacing(options.save) as project:
                write_project(source, Answer(result, np.arange(result.k)), [], project)
    notes = [*table.doubts, *table.notes, *result.prepared.preparation.notes(), verdict.caution, *result.model.notes_]
    report_to_terminal(notes, f"{verdict.headline} Wrote {counted(len(table), 'row')} to {options.out}.")
