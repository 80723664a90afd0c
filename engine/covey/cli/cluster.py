"""covey cluster"""

import shlex
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.run import Result, model_for, run
from covey.analysis.pipeline.steps import repetition_of
from covey.analysis.work.answer import Answer
from covey.analysis.work.way_back import keep_only
from covey.analysis.work.work import Work
from covey.cli import Parser
from covey.cli.inputs import add_input, opened, streaming
from covey.cli.output import add_further_outputs, add_output, check_is_summed_up, check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_recipe_options, conditions_of, recipe_of
from covey.data.preparing.audit import notes_on
from covey.export.delimited import guard_notes
from covey.export.files import replacing
from covey.export.labels import format_of
from covey.export.project import write_project
from covey.export.sql import case_of
from covey.scale.whole import Output, Tally, fit_whole, write_answer, write_summary
from covey.wording import counted, listed


def main(arguments: list[str]) -> None:
    parser = Parser(
        prog="covey cluster", description="Write FILE's rows, in order and as typed, with a cluster column."
    )
    add_input(parser)
    add_output(parser, required=False)
    parser.add_argument(
        "--save", type=Path, metavar="PROJECT", help="save a project, for `covey assign` and the dashboard"
    )
    add_further_outputs(parser)
    parser.add_argument("--sql", type=Path, metavar="FILE", help="write the clusters' rules as one SQL CASE")
    parser.add_argument("--confidence", action="store_true", help="add each row's confidence and second-best cluster")
    add_recipe_options(parser)
    options = parser.parse_args(arguments)
    paths = {name: path for name in ("save", "out", "summary", "report", "sql") if (path := getattr(options, name))}
    if not paths:
        parser.error("Give --out, --save or --report")
    recipe, conditions = recipe_of(options), conditions_of(options)
    for path in filter(None, [options.out, options.summary]):
        format_of(path)
    check_outputs([options.file], list(paths.values()))
    with showing_progress(), ExitStack() as stack:
        files = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
        source = stack.enter_context(opened(options, recipe.seed, model_for(recipe).rows_wanted()))
        work = keep_only(Work(source, recipe), *conditions) if conditions else Work(source, recipe)
        stream = stack.enter_context(streaming(source, recipe.reading, next(iter(paths.values())).parent))
        result = fit_whole(source, work.recipe, stream) if stream else run(source, work.recipe)
        tally = None
        answer, prepared = Answer(result, np.arange(result.k)), result.prepared
        if options.summary:
            check_is_summed_up(prepared.units)
            write_summary(
                answer, Output(files["summary"], format_of(options.summary), answer.names()), options.confidence
            )
        if options.out:
            tally = write_answer(answer, stream, Output(files["out"], format_of(options.out)), options.confidence)
        if options.report:
            from covey.export.report import write_report  # the charts are slow to import

            write_report(answer, files["report"])
        if options.sql:
            files["sql"].write(case_of(answer, answer.names()).text().encode())
        if options.save:
            write_project(work, answer, files["save"])
        whole = tally if prepared.whole.sampled_rows is not None else None
        verdict = verdict_of(result, whole.noise if whole else None)
    notes = [*_notes(result, whole), *guard_notes(tally.guarded if tally else 0), *_hints(work)]
    done = f"Saved {listed(list(paths.values()))}."
    if options.out:
        done = f"Wrote {counted(prepared.file.whole_rows, 'row')} to {options.out}."
    report_to_terminal([*notes, verdict.detail, verdict.caution], f"{verdict.headline} {done}")


def _notes(result: Result, tally: Tally | None) -> list[str]:
    """`tally` is of the whole file, where a sample of its rows was clustered."""
    prepared, table = result.prepared, result.prepared.whole
    notes = [*prepared.file.doubts, *prepared.file.notes, *prepared.units.notes()]
    notes += [*prepared.preparation.notes(with_blanks=not tally), *result.model.notes_]
    if len(prepared.table) < len(table):
        notes.append(f"Set aside {len(table) - len(prepared.table):,} of {counted(len(table), table.noun)}.")
    if len(table) < table.whole_rows:
        notes.insert(0, f"From a random {len(table):,} of the {table.whole_rows:,} rows:")
    if tally and tally.findings:
        notes += ["In the whole file:", *notes_on(tally.findings, prepared.preparation.formats_)]
    return notes


def _hints(work: Work) -> list[str]:
    found = repetition_of(work.source, work.recipe.reading) if work.recipe.per is None else None
    if not found:
        return []
    if found.is_clear:
        return [f"Each row has the cluster of its {found.per}. To cluster the rows themselves, give --per row."]
    return [f"Each {found.per} has several rows. To cluster those instead, give --per {shlex.quote(found.per)}."]
