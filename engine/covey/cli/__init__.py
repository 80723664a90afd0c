"""The command line. Commands are imported when they run, so that `covey --help` is instant."""

import argparse
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from covey.errors import CoveyError

_COMMANDS = {
    "cluster": "write FILE's rows with a cluster column",
    "assign": "label new rows with a saved project",
    "partition": "shuffle FILE into Parquet blocks",
}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's 700, collecting takes a fifth of the time of the imports


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CoveyError(f"{message}. See {self.prog} --help.")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in _COMMANDS:
            import_module(f"covey.cli.{arguments[0]}").main(arguments[1:])
        else:
            _open_dashboard(arguments)
    except CoveyError as error:
        print("covey:", *str(error).split(), file=sys.stderr)
        return 1
    except MemoryError:
        print("covey: This machine ran out of memory. Use fewer rows or columns.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("covey: Stopped.", file=sys.stderr)
        return 130
    return 0


def program() -> int:
    """`main`, as a process of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console's code page may lack a letter of a name
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()  # spares the exit a last collection
    return status


def _open_dashboard(arguments: list[str]) -> None:
    commands = "\n".join(f"  covey {name:<11}{about}" for name, about in _COMMANDS.items())
    parser = Parser(
        prog="covey",
        description="Open the clustering dashboard.",
        epilog=f"other commands, each with its own --help:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a table, a folder of Parquet files or a project to start with",
    )
    parser.add_argument("--port", type=int, help="default: 8501, or the next free port")
    about = "serve a room at this address or name of this computer. Anyone who can reach it can use Covey, and see FILE"
    parser.add_argument("--host", help=about)
    parser.add_argument("--url", help="where a reverse proxy publishes Covey, like https://example.org/covey")
    options = parser.parse_args(arguments)
    if options.file and not options.file.exists():
        raise CoveyError(f"There is no file {options.file}.")
    if options.port is not None and not 0 < options.port < 65536:
        raise CoveyError("A port is a number from 1 to 65535.")
    from covey.launcher import launch

    launch(options.file, options.port, options.host, options.url)
