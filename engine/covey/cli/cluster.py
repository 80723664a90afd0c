"""covey cluster"""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from covey.analysis.answer import Answer
from covey.analysis.run import Result, model_for, run
from covey.analysis.verdict import verdict_of
from covey.analysis.work import Work
from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_output, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_recipe_options, recipe_of
from covey.data.audit import notes_on
from covey.data.large import Large
from covey.export.delimited import guard_notes
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.export.project import write_project
from covey.scale.whole import Tally, fit_whole, write_whole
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
    recipe, format = recipe_of(options), options.out and format_of(options.out)
    tally, guarded = None, 0
    check_outputs([options.file], outputs)
    with showing_progress(), ExitStack() as stack:
        project, file = (path and stack.enter_context(replacing(path)) for path in (options.save, options.out))
        source = stack.enter_context(opened(options, recipe.seed, model_for(recipe).rows_wanted()))
        if isinstance(source, Large):
            stream = stack.enter_context(streaming(source, recipe.reading, outputs[0].parent))
            result = fit_whole(source, recipe, stream)
        else:
            result = run(source, recipe)
        answer, table = Answer(result, np.arange(result.k)), result.prepared.table
        if file and isinstance(source, Large):
            tally = write_whole(answer, stream, file, format, None)
            guarded = tally.guarded
        elif file:
            guarded = write_labels(table, result.labels, file, format)
        if project:
            write_project(Work(source, recipe), answer, project)
        verdict = verdict_of(result, tally.noise if tally else None)
    wrote = f"Wrote {counted(table.whole_rows, 'row')} to {options.out}." if file else f"Saved {options.save}."
    report_to_terminal(
        [*_notes(result, tally), *guard_notes(guarded), verdict.detail, verdict.caution], f"{verdict.headline} {wrote}"
    )


def _notes(result: Result, tally: Tally | None) -> list[str]:
    table, preparation = result.prepared.table, result.prepared.preparation
    notes = [*table.doubts, *table.notes, *preparation.notes(with_blanks=not tally), *result.model.notes_]
    if len(table) < table.whole_rows:
        notes.insert(0, f"From a random {len(table):,} of the {table.whole_rows:,} rows:")
    if tally and tally.findings:
        notes += ["In the whole file:", *notes_on(tally.findings, preparation.formats_)]
    return notes
