"""covey partition"""

from pathlib import Path

from covey.cli import Parser
from covey.cli.inputs import spooled
from covey.cli.output import check_outputs, report_to_terminal
from covey.cli.progress import showing_progress
from covey.cli.recipe_options import add_reading_options, reading_of
from covey.data.sources.large import Large
from covey.errors import CoveyError
from covey.export.files import new_folder
from covey.scale.partition import write_partition
from covey.wording import counted


def main(arguments: list[str]) -> None:
    parser = Parser(prog="covey partition", description="Shuffle FILE into Parquet blocks, each a random sample.")
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV or Parquet of any size, or a folder of Parquet")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
    parser.add_argument("--block-size", type=int, default=50_000, metavar="N", help="rows (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    add_reading_options(parser)
    options = parser.parse_args(arguments)
    if not 20 <= options.block_size <= 5_000_000 or options.seed < 0:
        raise CoveyError("A block has from 20 to 5,000,000 rows, and a seed is at least 0.")
    check_outputs([options.file], [options.out])
    with showing_progress(), new_folder(options.out) as folder, spooled(options.file) as path:
        stream = Large(path).stream(reading_of(options))
        rows, blocks = write_partition(stream, folder, options.block_size, options.seed)
    summary = f"Wrote {counted(rows, 'row')} in {counted(blocks, 'block')} to {options.out}."
    report_to_terminal(stream.head.doubts + stream.head.notes, summary)
