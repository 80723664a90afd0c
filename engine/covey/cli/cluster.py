"""covey cluster"""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from covey.analysis.answer import Answer
from covey.analysis.run import model_for, run
from covey.analysis.verdict import verdict_of
from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_output, check_outputs, report_to_terminal, whole_file_notes
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_recipe_options, recipe_of
from covey.data.large import Large
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.export.project import write_project
from covey.scale.whole import fit_whole, write_whole
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(
        prog="covey cluster", description="Write FILE's rows, in order and as typed, with a cluster column."
    )
    add_input(parser)
    add_output(parser, required=False)
    parser.add_argument(
        "--save", type=Path, metavar="PROJECT", help="save a project, for `covey assign` and the dashboard"
    )
    add_recipe_options(parser)
    options = parser.parse_args(arguments)
    if not (outputs := list(filter(None, [options.out, options.save]))):
        parser.error("Give --out, --save or both")
    recipe, format, counts = recipe_of(options), options.out and format_of(options.out), Counter[str]()
    check_outputs([options.file], outputs)
    with showing_progress(), ExitStack() as stack:
        project, file = (path and stack.enter_context(replacing(path)) for path in (options.save, options.out))
        source = stack.enter_context(opened(options, recipe.seed, model_for(recipe).rows_wanted()))
        if isinstance(source, Large):
            stream = stack.enter_context(streaming(source, recipe.reading, outputs[0].parent))
            result = fit_whole(source, recipe, stream)
        else:
            result = run(source, recipe)
        answer, verdict, table = Answer(result, np.arange(result.k)), verdict_of(result), result.prepared.table
        if file and isinstance(source, Large):
            counts = write_whole(answer, stream, file, format, None)
        elif file:
            counts["guarded"] = write_labels(table, result.labels, file, format)
        if project:
            write_project(source, answer, [], project)
    notes = [*table.doubts, *table.notes, *result.prepared.preparation.notes(), verdict.caution, *result.model.notes_]
    wrote = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}." if file else f"Saved {options.save}."
    report_to_terminal(whole_file_notes(table, notes, counts), f"{verdict.headline} {wrote}")
