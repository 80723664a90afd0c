"""covey cluster"""

import sys
from pathlib import Path

from covey.analysis.run import run
from covey.analysis.verdict import verdict_of
from covey.cli import Parser
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_recipe_options, recipe_of
from covey.data.sources import File
from covey.data.table import file_bytes
from covey.errors import CoveyError
from covey.export.files import replacing
from covey.export.labels import format_of, write_labels
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(
        prog="covey cluster", description="Write FILE's rows, in order and as typed, with a cluster column."
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, help="a .csv, .tsv or .parquet file")
    add_recipe_options(parser)
    options = parser.parse_args(arguments)
    recipe, format = recipe_of(options), format_of(options.out)
    if options.out.exists() and options.file.exists() and options.out.samefile(options.file):
        raise CoveyError("The output would replace the input. Give it another name.")
    with showing_progress(), replacing(options.out) as file:
        result = run(File(options.file.name, file_bytes(options.file)), recipe)
        verdict, table = verdict_of(result), result.prepared.table
        write_labels(table, result.labels, file, format)
    for note in (
        *table.doubts,
        *table.notes,
        *result.prepared.preparation.notes(),
        verdict.caution,
        *result.model.notes_,
    ):
        if note:
            print(_printable(note), file=sys.stderr)
    print(_printable(f"{verdict.headline} Wrote {counted(len(table), 'row')} to {options.out}."))


def _printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
