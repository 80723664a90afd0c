"""Start the dashboard."""

import os
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

from streamlit.web import cli

from covey.errors import CoveyError
from covey.home import APP_FOLDER

_DEFAULT_PORTS = {"http": 80, "https": 443}


def launch(file: Path | None, port: int | None, host: str | None, url: str | None) -> None:
    """`host` is where Covey listens, and `url` is where a reverse proxy publishes it."""
    if file:
        os.environ["COVEY_FILE"] = str(file.resolve())
    options = [f"--server.port={port}"] if port else []
    if host:
        _check_host(host)
        options += [f"--server.address={host}", f"--server.allowedHosts={host}"]
    if url:
        options += _proxy_options(url)
        if not host:  # a proxy may name Covey by its loopback address
            options += ["--server.allowedHosts=localhost", "--server.allowedHosts=127.0.0.1"]
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="covey")


def _proxy_options(url: str) -> list[str]:
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w.~-]+)*/?", url, re.ASCII):
        raise CoveyError(f"--url takes the address that people type, like https://example.org/covey, not {url}.")
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    return [
        f"--server.allowedHosts={parts.hostname}",
        f"--server.corsAllowedOrigins={origin}",
        f"--server.baseUrlPath={parts.path.strip('/')}",
    ]


def _check_host(host: str) -> None:
    try:
        with socket.create_server((host, 0)) as probe:
            if probe.getsockname()[0] == "0.0.0.0":
                raise OSError
    except OSError, TypeError:
        raise CoveyError(
            f"{host} is not this computer. Give the address that the room types, like 192.168.1.20."
        ) from None
