"""The clusters in the table's own columns."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go

from covey.data.aspects import Aspect, Boxes, Lines, Shares, Trait
from covey.plots.heatmap import DIVERGING, formatted, heatmap, wrapped
from covey.plots.style import axis, colour_of, figure_of, line, notation_settings, plain
from covey.wording import shortened

_MOST_COLUMNS = 40
_MOST_CLUSTERS = 20
_MOST_TICKS = 12
_LONGEST_NAME = 48
_LETTERS_ACROSS = 108


def traits_heatmap(
    traits: Mapping[str, Mapping[int, Trait]], numbers: np.ndarray, names: Mapping[int, str]
) -> go.Figure:
    """The columns that tell most come first. A category shows the share of its most telling level."""
    clusters = np.argsort(numbers)[:_MOST_CLUSTERS].tolist()
    columns = _most_telling(traits)
    rows = [_heatmap_row(name, [traits[name].get(cluster) for cluster in clusters]) for name in columns]
    labels, leads, cells = zip(*rows, strict=True)
    width = max(8, _LETTERS_ACROSS // len(clusters))
    texts = [[wrapped(cell, max(12, width), 2) for cell in row] for row in cells]
    figure = heatmap(np.array(leads), labels, clusters, texts, (-1, 1), DIVERGING)
    titles = [wrapped(f"{numbers[each]}: {names[int(numbers[each])]}", width, 4) for each in clusters]
    row_height = 38 if any("<br>" in text for row in texts for text in row) else 26
    return figure.update_layout(
        xaxis={"side": "top", "ticktext": titles, "tickangle": 0}, height=125 + row_height * len(columns)
    )


def _most_telling(traits: Mapping[str, Mapping[int, Trait]]) -> list[str]:
    """The parts of one column, such as the stretches of a curve, stay together and in their order."""
    leads = {title: sum(abs(each.lead) for each in own.values()) for title, own in traits.items() if own}
    chosen = sorted(leads, key=lambda title: -leads[title])[:_MOST_COLUMNS]
    column_of = {title: next(iter(traits[title].values())).column for title in chosen}
    columns = list(column_of.values())
    return sorted((title for title in traits if title in column_of), key=lambda title: columns.index(column_of[title]))


def _heatmap_row(column: str, traits: list[Trait | None]) -> tuple[str, list[float], list[str]]:
    levels = np.array([[level[1:] for level in each.levels] for each in traits if each and each.is_level])
    if len(levels) < len(traits):
        return (
            column,
            [each.lead if each else np.nan for each in traits],
            [(each.cell or each.inside) if each else "" for each in traits],
        )
    names = [level[0] for each in traits[:1] if each for level in each.levels]
    flags = [place for place, name in enumerate(names) if name in ("yes", "1")]
    place = flags[0] if flags and len(names) <= 3 else int(np.abs(levels[:, :, 1]).sum(axis=0).argmax())
    title = "yes" if flags and len(names) <= 3 else names[place]
    return f"{column}: {title}", levels[:, place, 1].tolist(), [f"{share:.0%}" for share in levels[:, place, 0]]


def distribution_figure(aspect: Aspect, labels: np.ndarray, name_of: Callable[[int], str]) -> go.Figure:
    numbers = np.unique(labels[labels >= 0])[:_MOST_CLUSTERS].tolist()
    names = [shortened(name_of(number), _LONGEST_NAME) for number in numbers]
    match aspect.distribution(labels, numbers):
        case Shares(titles, shares):
            figure = heatmap(shares, names, titles, formatted(shares, "{:.0%}"))
            width = max(12, _LETTERS_ACROSS // max(1, len(titles)))
            return figure.update_layout(xaxis={"ticktext": [wrapped(title, width, 3) for title in titles]})
        case Boxes() as boxes:
            return _boxes_figure(aspect.name, boxes, numbers, names)
        case Lines() as lines:
            return _lines_figure(lines, numbers, names)


def distribution_caption(aspect: Aspect, labels: np.ndarray) -> str:
    """How to read its `distribution_figure`."""
    match aspect.distribution(labels, [int(labels.max())]):
        case Shares():
            return "Each percentage is a share of that cluster's rows."
        case Boxes():
            return "A box holds the middle half of a cluster's rows, and its whiskers nine tenths."
        case Lines():
            return "Each line is the mean of a cluster's rows."


def _boxes_figure(title: str, boxes: Boxes, numbers: list[int], names: list[str]) -> go.Figure:
    traces = []
    for place, (number, quantiles) in enumerate(zip(numbers, boxes.quantiles, strict=True)):
        if not np.isnan(quantiles).any():
            box = {"type": "box", "orientation": "h", "y": [place], "marker": {"color": colour_of(number)}}
            ends = zip(("lowerfence", "q1", "median", "q3", "upperfence"), quantiles, strict=True)
            traces.append(
                box | {"hoverinfo": "x"} | {part: [float(end * boxes.notation.axis_factor)] for part, end in ends}
            )
    span = (np.nanmin(boxes.quantiles), np.nanmax(boxes.quantiles)) if traces else (0, 1)
    x = axis(title, **notation_settings(boxes.notation, *span))
    y = axis(tickvals=list(range(len(names))), ticktext=list(map(plain, names)), autorange="reversed", showgrid=False)
    return figure_of(traces, x, y, 90 + 40 * len(numbers), showlegend=False)


def _lines_figure(lines: Lines, numbers: list[int], names: list[str]) -> go.Figure:
    places = np.arange(len(lines.titles))
    traces = [
        line(places, means, name, colour_of(number), hoverinfo="y+name")
        for number, name, means in zip(numbers, names, lines.means, strict=True)
    ]
    ticks = places[:: -(-len(places) // _MOST_TICKS)].tolist()
    x = axis(tickvals=ticks, ticktext=[plain(lines.titles[place][:20]) for place in ticks])
    return figure_of(traces, x, axis("Mean"), 420, showlegend=True)


def silhouette_figure(silhouettes: np.ndarray, labels: np.ndarray, name_of: Callable[[int], str]) -> go.Figure:
    traces, start, is_scored = [], 0, ~np.isnan(silhouettes)
    for number in np.unique(labels[is_scored]).tolist():
        own = np.sort(silhouettes[is_scored & (labels == number)])[::-1]
        steps = np.linspace(0, len(own) - 1, min(200, len(own))).astype(int)
        traces.append(
            line(
                start + steps,
                own[steps],
                shortened(name_of(number), _LONGEST_NAME),
                colour_of(number),
                fill="tozeroy",
                hoverinfo="y",
            )
        )
        start += len(own) + int(is_scored.sum()) // 100
    return figure_of(traces, axis("Rows, by cluster", showticklabels=False, showgrid=False), axis("Silhouette"))
