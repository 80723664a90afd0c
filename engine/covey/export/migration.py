"""Bring a project of format 1, or a link from that time, up to format 2."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow.compute as pc

from covey.analysis.assigning.labeller import is_row_counter, row_digest
from covey.analysis.pipeline.row_marks import rows_text
from covey.analysis.pipeline.steps import load
from covey.analysis.work.aside import SET_ASIDE
from covey.data.cells.text import as_text
from covey.data.preparing.prepare import Prepare
from covey.data.reading import Reading, reading_from
from covey.data.sources.catalogue import File
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.saved_encoder import encoder_from

type Plain = dict[str, Any]

_KIND_KEYS = {"number": "number", "date": "date", "boolean": "yes-no", "category": "category"}


def recipe_from_1(plain: Plain) -> Plain:
    """Its preparation's fields stood beside the others."""
    moved = {name: plain[name] for name in ("roles", "scale", "log", "weights") if name in plain}
    if not moved:
        return plain
    return {name: value for name, value in plain.items() if name not in moved} | {"preparation": moved}


def project_from_1(contents: Plain, labels: np.ndarray, source: File) -> tuple[Plain, np.ndarray]:
    """The contents, and the label of each row. Rows that format 1 left out when it read the file are set aside."""
    labeller = dict(contents["labeller"])
    recipes = [recipe_from_1(each) for each in (contents["recipe"], *contents["pins"])]
    given, used = reading_from(recipes[0]["reading"]), reading_from(labeller["reading"])
    labeller |= {"encoder": _encoder(labeller.pop("encodings"), used), "corrections": asdict(given)}
    features = list(labeller["encoder"]["formats"])
    reading, table, rows = _as_it_was_read(source, given, used, features, len(labels))
    for recipe in recipes:
        if recipe["reading"] == asdict(given):
            recipe["reading"] = asdict(reading)
    if len(rows) < len(table):
        saved, labels = labels, np.full(len(table), SET_ASIDE, np.int32)
        labels[rows] = saved
        recipes = [each | {"aside": rows_text(labels == SET_ASIDE)} for each in recipes]
    _keep_features(recipes[0], table, features)
    X = encoder_from(labeller["encoder"]).matrix(table.meant)
    labeller |= {"digest": sha256(X.data).hexdigest(), "pinned_digests": _pinned_digests(labeller, table, X)}
    return contents | _work(contents, recipes, labels) | {"labeller": labeller}, labels


def _work(contents: Plain, recipes: list[Plain], labels: np.ndarray) -> Plain:
    """Its names went by number, and its numbers, which may have gaps, were also the colours."""
    named = [(text, labels == int(number)) for number, text in contents["own_names"].items()]
    return {
        "recipe": recipes[0],
        "pins": recipes[1:],
        "named_rows": [(text, rows_text(is_own)) for text, is_own in named if text and is_own.any()],
        "colours": {number: int(number) for number in contents["names"] if int(number) >= 0},
        "origin": None,
        "way_back": [],
        "skipped": [],
        "other_settings": {},
        "other_sheets": {},
        "numberings": {},
    }


def _encoder(encodings: list[Plain], reading: Reading) -> Plain:
    kinds, formats = [], {}
    for each in encodings:
        name, value_type = each["name"], each["kind"]
        kind = {"kind": _KIND_KEYS[value_type], "columns": [name], "weight": each.get("weight", 1)}
        if value_type == "category":
            kind["levels"] = each["levels"]
        else:
            kind["transform"] = {part: value for part, value in each.items() if part not in ("name", "kind")}
        kinds.append(kind)
        formats[name] = {
            "type": value_type,
            "decimal": reading.decimal.get(name),
            "day_first": reading.day_first.get(name),
            "na_is_code": "NA" in each.get("levels", ()),
        }
    return {"kinds": kinds, "formats": formats}


def _as_it_was_read(
    source: File, given: Reading, used: Reading, features: list[str], count: int
) -> tuple[Reading, Table, np.ndarray]:
    """A reading that finds the saved columns, its table, and where the saved rows are in that."""
    as_then = replace(given, sheet=used.sheet, encoding=used.encoding, separator=used.separator)
    tables = []
    for reading in (given, replace(as_then, header_row=used.header_row)):
        with suppress(CoveyError):
            table = load(source, reading)
            if set(features) <= set(table.frame):
                tables.append((reading, table))
    for reading, table in tables:
        for rows in _row_choices(table, count):
            return reading, table, rows
    raise CoveyError("The project is damaged: its labels do not fit its table.")


def _row_choices(table: Table, count: int) -> Iterator[np.ndarray]:
    """Format 1 dropped blank rows, rows of a single cell at the end, and rows of units under the header."""
    if len(table) == count:
        yield np.arange(count)
    filled = np.sum(
        [pc.not_equal(pc.utf8_trim_whitespace(as_text(each)), "").to_numpy() for each in table.cells.columns], axis=0
    )
    rows = np.flatnonzero(filled)
    while len(rows) > count and filled[rows[-1]] == 1:
        rows = rows[:-1]
    if 0 <= len(rows) - count <= 1:
        yield rows[len(rows) - count :]


def _keep_features(recipe: Plain, table: Table, features: list[str]) -> None:
    """A column that made the saved clusters stays a feature, whatever it would be taken for now."""
    try:
        guessed = Prepare(**recipe["preparation"]).fit(table).encoder_.formats
    except CoveyError:
        guessed = {}
    kept = {name: "feature" for name in features if name not in guessed}
    recipe["preparation"]["roles"] = kept | recipe["preparation"]["roles"]


def _pinned_digests(labeller: Plain, table: Table, X: np.ndarray) -> dict[str, str]:
    if not labeller["pinned"] or not is_row_counter(table, labeller["id_column"]):
        return {}
    ids = as_text(table.cells.column(table.frame.columns.get_loc(labeller["id_column"]))).to_pandas().str.strip()
    rows = np.flatnonzero(ids.isin(labeller["pinned"]))
    return dict(zip(ids[rows], map(row_digest, X[rows]), strict=True))
