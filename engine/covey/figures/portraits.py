"""The picture that suits a table: mean curves, stacked ratings, or a heatmap of its rows."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from covey.analysis.describing.profiles import explained_by, profile_rows, profiles_of
from covey.analysis.describing.rows import has_named_rows, ids_of
from covey.analysis.work.answer import Answer
from covey.data.aspects import Lines, Shares
from covey.data.matrix import sample_rows
from covey.figures.profiles import distribution_caption, distribution_figure, stacked_bars
from covey.figures.style import axis, colour_of, figure_of, plain
from covey.wording import shortened

_FEWEST_RATINGS = 4
_MOST_BARS = 30
_MOST_CURVES = 3
_WIDE = 20  # columns
_MAP_ROWS, _MAP_COLUMNS, _NAMED_TICKS = 400, 150, 60
_HEAT = [[0, "#d98200"], [0.5, "rgba(150,150,150,0.1)"], [1, "#2f86c9"]]


class Portrait(NamedTuple):
    figure: go.Figure
    caption: str
    is_special: bool  # it says more than the scatter plot does


def portraits_of(answer: Answer, name_of: Callable[[int], str]) -> list[Portrait]:
    """The best first. `name_of` takes a cluster's number."""
    if not answer.result.k:
        return []
    profiles, by_colour = profiles_of(answer.result), answer.by_colour(name_of)
    labels = answer.colour_labels[profile_rows(answer.result.labels)]
    colours = np.unique(labels[labels >= 0])[:_MOST_BARS].tolist()
    strengths = {
        title: max((abs(each.lead) for each in own.values()), default=0) for title, own in profiles.traits.items()
    }
    aspects = sorted(profiles.features, key=lambda each: -strengths.get(each.name, 0))[:40]
    drawn = [(each, each.distribution(labels, colours)) for each in aspects]
    found = [
        Portrait(
            distribution_figure(each, labels, by_colour), f"{each.name}. {distribution_caption(each, labels)}", True
        )
        for each, own in drawn
        if isinstance(own, Lines)
    ][:_MOST_CURVES]
    scales = [(each.name, own) for each, own in drawn if isinstance(own, Shares) and own.is_scale]
    if scales:
        steps = Counter(tuple(own.titles) for _, own in scales).most_common(1)[0][0]
        ratings = [(name, own.shares) for name, own in scales if tuple(own.titles) == steps]
        if len(ratings) >= _FEWEST_RATINGS:
            found.append(_ratings(list(steps), ratings, list(map(by_colour, colours))))
    return [*found, _rows_by_columns(answer, name_of)]


def _ratings(steps: list[str], ratings: list[tuple[str, np.ndarray]], names: list[str]) -> Portrait:
    titles, shares = [], []
    for question, own in ratings[: max(1, _MOST_BARS // (len(names) + 1))]:
        titles += [f"<b>{plain(shortened(question, 44))}</b>", *(plain(shortened(name, 36)) for name in names)]
        shares += [np.zeros((1, len(steps))), own]
    caption = "The ratings on which the clusters differ most. Each bar is one cluster's answers, in the scale's order."
    return Portrait(stacked_bars(steps, np.vstack(shares), titles), caption, True)


def _rows_by_columns(answer: Answer, name_of: Callable[[int], str]) -> Portrait:
    prepared, blocks = answer.result.prepared, answer.result.prepared.preparation.encoder_.blocks
    rows = np.union1d(sample_rows(len(prepared.X), _MAP_ROWS), np.unique(answer.labels, return_index=True)[1][:100])
    rows = rows[np.argsort(answer.labels[rows].astype(np.uint32), kind="stable")]  # noise goes last
    strongest = np.argsort(-explained_by(prepared, answer.result.labels), kind="stable")
    columns = np.concatenate([np.arange(blocks[each].start, blocks[each].stop) for each in strongest[:_MAP_COLUMNS]])
    columns = columns[np.sort(sample_rows(len(columns), _MAP_COLUMNS))]
    cells = prepared.X[np.ix_(rows, columns)]
    cells = (cells - cells.mean(axis=0)) / cells.std(axis=0).clip(1e-300)
    starts = np.flatnonzero(np.diff(answer.labels[rows], prepend=-3))
    ends = np.append(starts[1:], len(rows))
    order = np.argsort((np.add.reduceat(cells, starts) / (ends - starts)[:, None]).argmax(axis=0), kind="stable")
    heat = {"type": "heatmap", "z": cells[:, order].round(2).tolist(), "zmin": -2, "zmax": 2, "colorscale": _HEAT}
    traces = [heat | {"showscale": False, "hoverinfo": "skip"}]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        colour, width = colour_of(int(answer.colour_labels[rows[start]])), len(columns) / 80
        bar = {"type": "bar", "x": [-0.5 - width], "base": [start - 0.5], "y": [end - start], "width": width}
        traces.append(bar | {"marker": {"color": colour}, "hoverinfo": "skip"})
    ticks, texts = ((starts + ends - 1) / 2).tolist(), [name_of(each) for each in answer.labels[rows[starts]].tolist()]
    if len(rows) <= _NAMED_TICKS and has_named_rows(prepared):
        ticks, texts = list(range(len(rows))), ids_of(prepared, rows.tolist())
    y = axis(
        tickvals=ticks, ticktext=[plain(shortened(each, 48)) for each in texts], autorange="reversed", showgrid=False
    )
    titles = [plain(shortened(each, 24)) for each in prepared.preparation.get_feature_names_out()[columns[order]]]
    shown = list(range(0, len(titles), len(titles) // _NAMED_TICKS + 1))
    x = axis(tickvals=shown, ticktext=[titles[each] for each in shown], showgrid=False, tickfont={"size": 11})
    caption = (
        f"{len(rows):,} rows in the order of their clusters, by the {len(columns):,} prepared columns that tell most. "
        "Blue is above the column's mean, and orange below."
    )
    height = max(520, 140 + 14 * len(ticks))
    return Portrait(figure_of(traces, x, y, height, showlegend=False, barmode="overlay"), caption, len(blocks) >= _WIDE)
