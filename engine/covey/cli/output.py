"""What the commands that write a file share."""

import argparse
import sys
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from covey.data.steps.units import Units
from covey.errors import CoveyError
from covey.export.files import real_path


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=required, help="a .csv, .tsv, .xlsx or .parquet file")


def add_further_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--summary", type=Path, metavar="FILE", help="of a log: write one row for each customer here")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")


def check_is_summed_up(units: Units) -> None:
    if not units.summary:
        raise CoveyError("--summary needs a log that is summed up, as with --per COLUMN.")


def check_outputs(inputs: list[Path], outputs: list[Path]) -> None:
    for first, second in combinations([*inputs, *outputs], 2):
        with suppress(OSError):  # reading or writing the path will say what is wrong with it
            if real_path(first) == real_path(second) or (second.exists() and first.samefile(second)):
                raise CoveyError(f"{second} is named twice, so writing would replace it. Give the output another name.")
            if first.is_dir() and real_path(second).is_relative_to(real_path(first)):
                raise CoveyError(f"{second} is inside {first}, and would become part of it. Write it elsewhere.")


def report_to_terminal(notes: list[str], summary: str) -> None:
    for note in filter(None, notes):
        print(_printable(note), file=sys.stderr)
    print(_printable(summary))


def _printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
