"""A saved project: one zip of plain data. docs/projects.md gives the format."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import pairwise
from operator import index
from typing import IO, Any

import msgspec
import numpy as np
from pyarrow import parquet

from covey.analysis.assigning.labeller import Labeller, labeller_of
from covey.analysis.pipeline.recipe import MALFORMED, Recipe, plain_data
from covey.analysis.pipeline.row_marks import kept_rows
from covey.analysis.pipeline.run import Prepared, Result, run
from covey.analysis.pipeline.saved import SavedLabels
from covey.analysis.pipeline.steps import load, summary_for
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.analysis.work.numbering import Numbering, matched_numbers, renumbered
from covey.analysis.work.outcome import result_for
from covey.analysis.work.work import Work
from covey.data.limits import check_bytes
from covey.data.reading import Reading, reading_from
from covey.data.sources.catalogue import BuiltIn, File, Source
from covey.data.steps.keep import Keep
from covey.data.steps.summary import Summary
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.migration import project_from_1
from covey.export.saved_encoder import LARGEST, encoder_from, plain_encoder
from covey.export.saved_work import plain_work, work_from
from covey.export.share import plain_source, source_from
from covey.methods.registry import DEFAULT_METHOD

VERSION = 2
SUFFIX = ".covey"
_ARRAYS = {"points": "<f8", "numbers": "<i4", "weights": "<f8", "known": "<f8", "labels": "<i4"}
_MOST_JSON_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class Project:
    work: Work
    names: dict[int, str]  # by number, with the suggested ones
    colours: dict[int, int]  # by number
    labeller: Labeller
    origin: BuiltIn | None  # what made the table, unless it was a file
    name: str  # of the table


def write_project(work: Work, answer: Answer, file: IO[bytes]) -> None:
    labeller, prepared, source = labeller_of(answer), answer.result.prepared, work.source
    table = None
    if source.is_streamed:
        table = prepared.whole
        work = _with_each_recipe(replace(work, other_sheets={}), partial(_for_its_table, prepared))
    contents = {
        "version": VERSION,
        "name": prepared.whole.name,
        "origin": None if source.is_upload else plain_source(source),
        **plain_work(work),
        "colours": dict(zip(*answer.numbering, strict=True)),
        "names": answer.names(),
        "labeller": {name: value for name, value in vars(labeller).items() if name not in _ARRAYS}
        | {"reading": asdict(labeller.reading), "corrections": asdict(labeller.corrections)}
        | {"keep": list(map(asdict, labeller.keep)), "summary": labeller.summary and asdict(labeller.summary)}
        | {"encoder": plain_encoder(labeller.encoder)},
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", json.dumps(contents, separators=(",", ":")))
        archive.writestr("table", _table_bytes(source) if table is None else _parquet_of(table))
        for name, kind in _ARRAYS.items():
            archive.writestr(name, getattr(labeller, name).astype(kind).tobytes())
        archive.writestr("donors", labeller.encoder.donors.astype("<f8").tobytes())


def _for_its_table(prepared: Prepared, recipe: Recipe) -> Recipe:
    """Of a large file, only the sample or the summary is saved, and that may not show what the whole did."""
    if not prepared.units.summary:
        return replace(prepared.settled(recipe), per="")
    roles = prepared.whole.frame.attrs["covey_roles"] | recipe.preparation.roles
    preparation = replace(recipe.preparation, roles=roles).only(list(prepared.whole.frame))
    if recipe.method == DEFAULT_METHOD:
        recipe = recipe.setting(**prepared.usual_settings)
    return replace(recipe, reading=Reading(), preparation=preparation, keep=(), per="", summary=None)


def _with_each_recipe(work: Work, change: Callable[[Recipe], Recipe]) -> Work:
    pins, way_back = (tuple(map(change, recipes)) for recipes in (work.pins, work.way_back))
    return replace(work, recipe=change(work.recipe), pins=pins, way_back=way_back)


def _table_bytes(source: Source) -> bytes:
    content = source.file_content()
    return _parquet_of(load(source, Reading())) if content is None else content


def _parquet_of(table: Table) -> bytes:
    buffer = io.BytesIO()
    parquet.write_table(table.cells.rename_columns(list(table.frame)), buffer)
    return buffer.getvalue()


def is_project(file: File) -> bool:
    return file.name.lower().endswith(SUFFIX) or file.data[:42].endswith(b"project.json")


def open_project(data: bytes) -> tuple[Project, Result]:
    """With its work as it was left, and its result. Where this release clusters otherwise, the saved labels stand."""
    project = read_project(data)
    work, labeller = with_its_rows(replace(project, work=_with_its_origin(project))), project.labeller
    result = run(work.source, work.recipe)
    if len(labeller.labels) != len(result.prepared.whole):
        raise CoveyError("The project is damaged: its labels do not fit its table.")
    _check_way_back(work, len(labeller.labels))
    saved = labeller.labels[result.prepared.rows]
    numbers = matched_numbers(result.labels, saved)
    if np.array_equal(renumbered(result.labels, numbers), saved):
        work = work.number(_numbering(project, numbers))
    else:
        numbering = _numbering(project, np.unique(saved[saved >= 0]))
        work = replace(work, saved=SavedLabels(work.recipe, labeller, numbering))
    return replace(project, work=work), result_for(work)


def with_its_rows(project: Project) -> Work:
    """Whether a log is summed up, and how, stays as it was saved, whatever this release would do unasked."""
    work, saved = project.work, project.labeller.summary
    if work.recipe.per == "" or summary_for(work.source, work.recipe) == saved:
        return work
    per = saved.per if saved else ""
    return _with_each_recipe(work, lambda recipe: replace(recipe, per=per, summary=recipe.summary or saved))


def _numbering(project: Project, numbers: np.ndarray) -> Numbering:
    return Numbering(tuple(numbers.tolist()), tuple(project.colours[each] for each in numbers.tolist()))


def _with_its_origin(project: Project) -> Work:
    """A sample, generated data or a drawing opens as such, if this release still makes the same table of it."""
    work, origin = project.work, project.origin
    if origin and _table_bytes(origin) == _table_bytes(work.source):
        return replace(work, source=origin)
    return work


def _check_way_back(work: Work, count: int) -> None:
    for wider, narrower in pairwise([*work.way_back, work.recipe]):
        rows = kept_rows(wider.aside, count)
        has_its_links = all(max(link.rows) < len(rows) for link in wider.links)
        if not has_its_links or not np.isin(kept_rows(narrower.aside, count), rows).all():
            raise CoveyError("The project is damaged: its rows set aside do not fit its table.")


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
        names = {int(number): str(name) for number, name in contents["names"].items()}
        colours = {int(number): colour for number, colour in contents["colours"].items()}
        Numbering(tuple(colours), tuple(colours.values())).check()
        labeller = _labeller(contents["labeller"], arrays, donors)
        used = {*np.unique(np.append(labeller.labels, labeller.numbers)).tolist(), *labeller.pinned.values()}
        if not used <= names.keys() or min(names) < SET_ASIDE or {each for each in names if each >= 0} != set(colours):
            raise ValueError
        origin = source_from(contents["origin"]) if contents["origin"] else None
        return Project(work_from(contents, source), names, colours, labeller, origin, source.name)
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
        "keep": msgspec.convert(plain.get("keep", ()), tuple[Keep, ...]),
        "summary": msgspec.convert(plain.get("summary"), Summary | None),
        "span": float(plain.get("span", 0)),
    }
    return Labeller(**parts)
