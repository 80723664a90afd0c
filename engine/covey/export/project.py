"""A saved project: one zip of plain data. docs/projects.md gives the format."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, replace
from operator import index
from secrets import token_hex
from typing import IO, Any

import numpy as np
from pyarrow import parquet

from covey.analysis.answer import Answer
from covey.analysis.aside import SET_ASIDE
from covey.analysis.labeller import Labeller, labeller_of
from covey.analysis.numbering import matched_numbers, renumbered
from covey.analysis.recipe import MALFORMED, Recipe, plain_data, recipe_from
from covey.analysis.run import Result, run
from covey.data.large import Large
from covey.data.limits import check_bytes
from covey.data.matrix import sample_rows
from covey.data.reading import reading_from
from covey.data.sources import File, Generated, Source
from covey.errors import CoveyError
from covey.export.migration import project_from_1
from covey.export.saved_encoder import LARGEST, encoder_from, plain_encoder
from covey.methods.base import Rule
from covey.methods.saved import SavedModel

VERSION = 2
SUFFIX = ".covey"
_ARRAYS = {"points": "<f8", "numbers": "<i4", "weights": "<f8", "known": "<f8", "labels": "<i4"}
_MOST_JSON_BYTES = 100_000_000
_RULE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Project:
    source: File
    recipe: Recipe
    pins: list[Recipe]
    own_names: dict[int, str]
    names: dict[int, str]  # with the suggested ones
    labeller: Labeller


def write_project(source: Source, answer: Answer, pins: list[Recipe], file: IO[bytes]) -> None:
    labeller, prepared, recipes = labeller_of(answer), answer.result.prepared, [answer.result.recipe, *pins]
    if isinstance(source, Generated | Large):  # of a large file, the sample
        parquet.write_table(prepared.whole.cells.rename_columns(list(prepared.whole.frame)), buffer := io.BytesIO())
    if isinstance(source, Large):
        recipes = [prepared.settled(each) for each in recipes]
    contents = {
        "version": VERSION,
        "name": prepared.whole.name,
        "recipe": asdict(recipes[0]),
        "pins": [asdict(each) for each in recipes[1:]],
        "own_names": dict(answer.own_names),
        "names": answer.names(),
        "labeller": {name: value for name, value in vars(labeller).items() if name not in _ARRAYS}
        | {"reading": asdict(labeller.reading), "corrections": asdict(labeller.corrections)}
        | {"encoder": plain_encoder(labeller.encoder)},
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", json.dumps(contents, separators=(",", ":")))
        archive.writestr("table", buffer.getvalue() if isinstance(source, Generated | Large) else source.data)
        for name, kind in _ARRAYS.items():
            archive.writestr(name, getattr(labeller, name).astype(kind).tobytes())
        archive.writestr("donors", labeller.encoder.donors.astype("<f8").tobytes())


def is_project(file: File) -> bool:
    return file.name.lower().endswith(SUFFIX) or file.data[:42].endswith(b"project.json")


def open_project(data: bytes) -> tuple[Project, Result]:
    """With the recipe's result. Where this release clusters the rows otherwise, the saved labels stand."""
    project = read_project(data)
    result, labeller = run(project.source, project.recipe), project.labeller
    if len(labeller.labels) != len(result.prepared.whole):
        raise CoveyError("The project is damaged: its labels do not fit its table.")
    saved = labeller.labels[result.prepared.rows]
    if not np.array_equal(renumbered(result.labels, matched_numbers(result.labels, saved)), saved):
        X = result.prepared.X
        rows = sample_rows(len(X), _RULE_ROWS)
        model = SavedModel(Rule(X[rows], saved[rows], np.ones(X.shape[1])), saved)
        result = replace(result, key=result.key + token_hex(), model=model, saved=labeller)
    return project, result


def read_project(data: bytes) -> Project:
    check_bytes(len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
            if archive.getinfo("project.json").file_size > _MOST_JSON_BYTES:
                raise ValueError
            contents = plain_data(archive.read("project.json"))
            if contents["version"] > VERSION:
                raise CoveyError("This project was saved by a newer Covey. Update Covey to open it.")
            arrays = {name: np.frombuffer(archive.read(name), kind).copy() for name, kind in _ARRAYS.items()}
            donors = np.frombuffer(archive.read("donors") if contents["version"] > 1 else b"", "<f8")
            source = File(str(contents["name"]), archive.read("table"))
        if contents["version"] == 1:
            contents, arrays["labels"] = project_from_1(contents, arrays["labels"], source)
        own_names, names = (
            {int(number): str(name) for number, name in contents[part].items()} for part in ("own_names", "names")
        )
        labeller = _labeller(contents["labeller"], arrays, donors)
        used = {*np.unique(np.append(labeller.labels, labeller.numbers)).tolist(), *labeller.pinned.values()}
        if not used <= names.keys() or not SET_ASIDE <= min(names) <= max(names) <= len(labeller.labels):
            raise ValueError
        return Project(
            source,
            recipe_from(contents["recipe"]),
            [recipe_from(each) for each in contents["pins"]],
            own_names,
            names,
            labeller,
        )
    except CoveyError:
        raise
    except (zipfile.BadZipFile, EOFError, *MALFORMED):
        raise CoveyError("This is not a Covey project, or it is damaged.") from None


def _labeller(plain: dict[str, Any], arrays: dict[str, np.ndarray], donors: np.ndarray) -> Labeller:
    encoder = encoder_from(plain["encoder"])
    width = encoder.width
    for name, rows in (("points", len(arrays["numbers"])), ("known", -1)):
        arrays[name] = arrays[name].reshape(rows, width)
    lengths = {name: float(plain[name]) for name in ("reach", "usual_gap")}
    sizes: list[Any] = [*arrays.values(), *lengths.values(), donors[~np.isnan(donors)]]
    if len(arrays["weights"]) != width or not all((np.abs(each) < LARGEST).all() for each in sizes):
        raise ValueError
    parts: dict[str, Any] = {
        **lengths,
        **arrays,
        "encoder": replace(encoder, donors=donors.reshape(-1, width)),
        "corrections": reading_from(plain["corrections"]),
        "reading": reading_from(plain["reading"]),
        "digest": str(plain["digest"]),
        "id_column": plain["id_column"] and str(plain["id_column"]),
        "pinned": {name: index(number) for name, number in plain["pinned"].items()},
        "pinned_digests": {name: str(digest) for name, digest in plain["pinned_digests"].items()},
    }
    return Labeller(**parts)
