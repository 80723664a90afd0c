"""The user's work as plain data, for a project."""

from dataclasses import asdict
from typing import Any

import msgspec

from covey.analysis.pipeline.recipe import recipe_from
from covey.analysis.pipeline.row_marks import marked_rows
from covey.analysis.work.names import MOST_NAMES, Name
from covey.analysis.work.numbering import Numbering
from covey.analysis.work.work import MOST_PINS, Work
from covey.data.sources.catalogue import Source


def plain_work(work: Work) -> dict[str, Any]:
    return {
        "recipe": asdict(work.recipe),
        "pins": [asdict(each) for each in work.pins],
        "way_back": [asdict(each) for each in work.way_back],
        "named_rows": work.names,
        "skipped": work.skipped,
        "other_settings": work.other_settings,
        "other_sheets": {sheet: plain_work(each) for sheet, each in work.other_sheets.items()},
        "numberings": work.numberings,
    }


def work_from(plain: dict[str, Any], source: Source) -> Work:
    """From JSON that anyone may have written. Besides CoveyError, it raises one of `MALFORMED`."""
    names = msgspec.convert(plain["named_rows"], tuple[Name, ...])
    numberings = msgspec.convert(plain["numberings"], dict[str, Numbering])
    if len(names) > MOST_NAMES or len(plain["pins"]) > MOST_PINS:
        raise ValueError
    for name in names:
        marked_rows(name.rows, 8)
    for numbering in numberings.values():
        numbering.check()
    return Work(
        source,
        recipe_from(plain["recipe"]),
        names,
        tuple(map(recipe_from, plain["pins"])),
        tuple(map(recipe_from, plain["way_back"])),
        msgspec.convert(plain["skipped"], tuple[tuple[int, int], ...]),
        {
            method: recipe_from({"method": method, "settings": settings}).settings
            for method, settings in plain["other_settings"].items()
        },
        {sheet: work_from(each, source) for sheet, each in plain["other_sheets"].items()},
        numberings=numberings,
    )
