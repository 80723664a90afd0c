"""What the commands that write a file share."""

import argparse
import sys
from collections import Counter
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.files import real_path
from covey.wording import counted


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=required, help="a .csv, .tsv, .xlsx or .parquet file")


def check_outputs(inputs: list[Path], outputs: list[Path]) -> None:
    for first, second in combinations([*inputs, *outputs], 2):
        with suppress(OSError):  # reading or writing the path will say what is wrong with it
            if real_path(first) == real_path(second) or (second.exists() and first.samefile(second)):
                raise CoveyError(f"{second} is named twice, so writing would replace it. Give the output another name.")
            if first.is_dir() and real_path(second).is_relative_to(real_path(first)):
                raise CoveyError(f"{second} is inside {first}, and would become part of it. Write it elsewhere.")


def whole_file_notes(table: Table, notes: list[str], counts: Counter[str]) -> list[str]:
    if len(table) < table.whole_rows:
        notes = [f"From a random {len(table):,} of the {table.whole_rows:,} rows:", *notes]
        if counts["filled"]:
            notes.append(f"In the whole file, filled {counted(counts['filled'], 'blank or unreadable cell')}.")
    return [*notes, *guard_notes(counts["guarded"])]


def guard_notes(guarded: int) -> list[str]:
    if not guarded:
        return []
    return [f"Put an apostrophe before {counted(guarded, 'cell')} that a spreadsheet would run as a formula."]


def report_to_terminal(notes: list[str], summary: str) -> None:
    for note in filter(None, notes):
        print(_printable(note), file=sys.stderr)
    print(_printable(summary))


def _printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
