"""Start the dashboard."""

import os
from pathlib import Path

from streamlit.web import cli

from covey.home import APP_FOLDER


def launch(file: Path | None, port: int | None) -> None:
    if file:
        os.environ["COVEY_FILE"] = str(file.resolve())
    cli.main(["run", str(APP_FOLDER / "app.py"), *([f"--server.port={port}"] if port else [])], prog_name="covey")
