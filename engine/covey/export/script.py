"""A short Python script, on the public API, that gives the same labels."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from covey.analysis.pipeline.run import Prepared
from covey.analysis.work.answer import Answer
from covey.constraints.links import by_kind
from covey.data.reading import Reading
from covey.data.sources.catalogue import Drawn, Generated, Sample, Source
from covey.methods.base import Steerable

_NUMBERED = "pd.Series(model.labels_, rows.index).map(numbers).reindex({}.index, fill_value=-2)"


def script_of(source: Source, answer: Answer) -> str:
    """Users' text enters only through `repr`."""
    result, prepared = answer.result, answer.result.prepared
    recipe, model = result.recipe, result.refittable
    imports, start = _loading(source, prepared, recipe.reading)
    first, labels = _summed_up(prepared) if prepared.units.summary else _as_rows(prepared)
    defaults = type(model)().get_params()
    settings = {name: value for name, value in model.get_params().items() if value != defaults[name]}
    must, cannot, named = by_kind(recipe.links if isinstance(model, Steerable) else ())
    given = {
        "must_link": list(map(tuple, must.tolist())),
        "cannot_link": list(map(tuple, cannot.tolist())),
        "named": named,
    }
    links = _arguments({name: each for name, each in given.items() if each})
    lines = [
        '"""Reproduces a clustering made in Covey, and writes its labels to labels.csv."""',
        "",
        *imports,
        "",
        *start,
        *first,
        f"X = covey.Prepare({_arguments(recipe.preparation.changed())}).fit_transform(rows)",
        f"model = covey.{type(model).__name__}({_arguments(settings)}).fit({', '.join(filter(None, ['X', links]))})",
        "",
        f"numbers = {dict(enumerate(answer.numbers.tolist())) | {-1: -1}!r}  # as the dashboard numbered them",
        f"names = {answer.names()!r}",
        *labels,
        'cluster.rename("cluster").to_csv("labels.csv", index=False)',
        "print(cluster.map(names).value_counts())",
    ]
    return "\n".join(lines) + "\n"


def _as_rows(prepared: Prepared) -> tuple[list[str], list[str]]:
    """The lines that make `rows` from `table`, and those that make `cluster` for all of it."""
    aside = np.setdiff1d(np.arange(len(prepared.whole)), prepared.rows).tolist()
    first = f"rows = table.drop(index={aside})  # the rest are set aside" if aside else "rows = table"
    return [first], [f"cluster = {_NUMBERED.format('table')}"]


def _summed_up(prepared: Prepared) -> tuple[list[str], list[str]]:
    units, summary = prepared.units, prepared.units.summary
    assert summary
    aside = np.flatnonzero(~np.isin(np.flatnonzero(units.is_kept), prepared.rows)).tolist()
    settings = {name: getattr(summary, name) for name in ("when", "order", "returns")}
    if units.keep:
        settings["keep"] = list(map(_changed, units.keep))
    first = [
        "measures = [",
        *(f"    {_changed(each)!r}," for each in summary.measures),
        "]",
        f"step = covey.Summarise({summary.per!r}, measures=measures, {_arguments(settings)})",
        "summary = step.fit_transform(table)",
        f"rows = summary.drop(index={aside})  # the rest are set aside" if aside else "rows = summary",
    ]
    return first, [f"found = {_NUMBERED.format('summary')}", "cluster = pd.Series(step.labels_of_rows(table, found))"]


def _changed(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value) if getattr(value, each.name) != each.default}


def _loading(source: Source, prepared: Prepared, reading: Reading) -> tuple[list[str], list[str]]:
    """The imports, and the lines that make `table`. Only a file of the user's own has to lie beside the script."""
    imports = ["import covey", "import pandas as pd"]
    if isinstance(source, Generated):
        make, settings = source.call()
        return imports, [
            f"X, truth = covey.{make.__name__}({_arguments(settings)})",
            f"table = pd.DataFrame(X.round(4), columns={list(prepared.whole.frame)[:-1]!r}).assign(label=truth)",
        ]
    if isinstance(source, Drawn):
        return imports, [f"points = {source.points.tolist()!r}", 'table = pd.DataFrame(points, columns=["x", "y"])']
    given = {name: value for name, value in asdict(reading).items() if value not in (None, {})}
    read = f"table = covey.read_table({', '.join(filter(None, ['path', _arguments(given)]))})"
    if isinstance(source, Sample):
        path = f'path = APP_FOLDER / "sample_data" / {source.name!r}  # it comes with Covey'
        return [*imports, "from covey.home import APP_FOLDER"], [path, read]
    return ["import sys", "", *imports], [f"path = sys.argv[1] if len(sys.argv) > 1 else {source.name!r}", read]


def _arguments(values: dict[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
