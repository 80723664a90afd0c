"""The clusters in the table's own columns."""

from collections.abc import Callable, Mapping
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covey.analysis.profiles import Trait, has_levels, profile_rows
from covey.data.cells.column import kind_of
from covey.data.encoding import as_numbers, levels_of
from covey.metrics.agreement import cross_table
from covey.plots.heatmap import DIVERGING, formatted, heatmap
from covey.plots.style import axis, colour_of, figure_of, line, plain

_MOST_COLUMNS = 40
_MOST_CLUSTERS = 20
_MOST_LEVELS = 12


def traits_heatmap(
    traits: Mapping[str, Mapping[int, Trait]], numbers: np.ndarray, names: Mapping[int, str]
) -> go.Figure:
    """The columns that tell most come first. A category shows the share of its most telling level."""
    clusters = np.argsort(numbers)[:_MOST_CLUSTERS].tolist()
    columns = sorted(traits, key=lambda name: -sum(abs(each.lead) for each in traits[name].values()))[:_MOST_COLUMNS]
    rows = [_heatmap_row(name, [traits[name].get(cluster) for cluster in clusters]) for name in columns]
    labels, leads, texts = zip(*rows, strict=True)
    figure = heatmap(np.array(leads), labels, clusters, texts, (-1, 1), DIVERGING)
    titles = [
        "<br>".join(
            map(
                plain,
                wrap(
                    f"{numbers[each]}: {names[int(numbers[each])]}",
                    max(8, 96 // len(clusters)),
                    max_lines=3,
                    placeholder="…",
                ),
            )
        )
        for each in clusters
    ]
    return figure.update_layout(
        xaxis={"side": "top", "ticktext": titles, "tickangle": 0}, height=110 + 26 * len(columns)
    )


def _heatmap_row(column: str, traits: list[Trait | None]) -> tuple[str, list[float], list[str]]:
    levels = np.array([[level[1:] for level in each.levels] for each in traits if each and each.is_level])
    if len(levels) < len(traits):
        return (
            column,
            [each.lead if each else np.nan for each in traits],
            [plain(each.inside) if each else "" for each in traits],
        )
    names = [level[0] for each in traits[:1] if each for level in each.levels]
    flags = [place for place, name in enumerate(names) if name in ("True", "1")]
    place = flags[0] if flags and len(names) <= 3 else int(np.abs(levels[:, :, 1]).sum(axis=0).argmax())
    title = "yes" if flags and len(names) <= 3 else names[place] or "blank"
    return f"{column[:24]}: {title}", levels[:, place, 1].tolist(), [f"{share:.0%}" for share in levels[:, place, 0]]


def distribution_figure(values: pd.Series, labels: np.ndarray, name_of: Callable[[int], str]) -> go.Figure:
    rows = profile_rows(labels)
    values, labels = values.iloc[rows], labels[rows]
    present = np.unique(labels[labels >= 0])[:_MOST_CLUSTERS].tolist()
    if has_levels(values):
        codes, levels = levels_of(values)
        counts, common = cross_table(labels, codes)[present], np.sort(np.argsort(-np.bincount(codes))[:_MOST_LEVELS])
        shares = counts[:, common] / counts.sum(axis=1, keepdims=True)
        titles = [{"": "(blank)", "True": "yes", "False": "no"}.get(levels[each], levels[each]) for each in common]
        return heatmap(shares, [name_of(each) for each in present], titles, formatted(shares, "{:.0%}"))
    is_date = kind_of(values) == "date"
    numbers, traces = as_numbers(values) * (86_400_000 if is_date else 1), []
    for place, number in enumerate(present):
        if len(own := numbers[(labels == number) & ~np.isnan(numbers)]):
            ends = zip(
                ("lowerfence", "q1", "median", "q3", "upperfence"),
                np.quantile(own, [0.05, 0.25, 0.5, 0.75, 0.95]),
                strict=True,
            )
            box = {
                "type": "box",
                "orientation": "h",
                "y": [place],
                "marker": {"color": colour_of(number)},
                "hoverinfo": "x",
            }
            traces.append(box | {part: [float(value)] for part, value in ends})
    y = axis(
        tickvals=list(range(len(present))),
        ticktext=[plain(name_of(each)[:45]) for each in present],
        autorange="reversed",
        showgrid=False,
    )
    return figure_of(
        traces,
        axis(str(values.name), type="date" if is_date else "linear"),
        y,
        90 + 40 * len(present),
        showlegend=False,
    )


def silhouette_figure(silhouettes: np.ndarray, labels: np.ndarray, name_of: Callable[[int], str]) -> go.Figure:
    traces, start, is_scored = [], 0, ~np.isnan(silhouettes)
    for number in np.unique(labels[is_scored]).tolist():
        own = np.sort(silhouettes[is_scored & (labels == number)])[::-1]
        steps = np.linspace(0, len(own) - 1, min(200, len(own))).astype(int)
        traces.append(
            line(start + steps, own[steps], name_of(number)[:45], colour_of(number), fill="tozeroy", hoverinfo="y")
        )
        start += len(own) + int(is_scored.sum()) // 100
    return figure_of(traces, axis("Rows, by cluster", showticklabels=False, showgrid=False), axis("Silhouette"))
