"""Start the dashboard."""

import os
import socket
from pathlib import Path

from streamlit.web import cli

from covey.errors import CoveyError
from covey.home import APP_FOLDER


def launch(file: Path | None, port: int | None, host: str | None) -> None:
    if file:
        os.environ["COVEY_FILE"] = str(file.resolve())
    options = [f"--server.port={port}"] if port else []
    if host:
        _check_host(host)
        options += [f"--server.{name}={host}" for name in ("address", "allowedHosts")]
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="covey")


def _check_host(host: str) -> None:
    try:
        with socket.create_server((host, 0)) as probe:
            if probe.getsockname()[0] == "0.0.0.0":
                raise OSError
    except (OSError, TypeError):
        raise CoveyError(
            f"{host} is not this computer. Give the address that the room types, like 192.168.1.20."
        ) from None
