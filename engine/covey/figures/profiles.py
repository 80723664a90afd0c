"""The clusters in the table's own columns."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from covey.data.aspects import Aspect, Boxes, Lines, Shares, Trait
from covey.figures.heatmap import DIVERGING, formatted, heatmap, wrapped
from covey.figures.style import axis, colour_of, figure_of, line, notation_settings, plain
from covey.wording import shortened

_MOST_COLUMNS = 40
_MOST_CLUSTERS = 20
_MOST_TICKS = 12
_LONGEST_NAME = 48
_LETTERS_ACROSS = 108
_LOW_TO_HIGH = ["rgb(230,159,0)", "rgb(222,222,218)", "rgb(77,157,219)"]


def traits_heatmap(
    traits: Mapping[str, Mapping[int, Trait]],
    numbers: np.ndarray,
    names: Mapping[int, str],
    most_columns: int = _MOST_COLUMNS,
    letters: int = 76,
) -> go.Figure:
    """The most telling columns come first. A category shows its most telling level. `letters` fit across."""
    clusters = np.argsort(numbers)[:_MOST_CLUSTERS].tolist()
    columns = _most_telling(traits, most_columns)
    rows = [_heatmap_row(name, [traits[name].get(cluster) for cluster in clusters]) for name in columns]
    labels, leads, cells = zip(*rows, strict=True)
    width = max(8, letters // len(clusters))
    texts = [[wrapped(cell, max(12, width), 2) for cell in row] for row in cells]
    figure = heatmap(np.array(leads), labels, clusters, texts, (-1, 1), DIVERGING)
    titles = [wrapped(f"{numbers[each]}: {names[int(numbers[each])]}", width, 4) for each in clusters]
    row_height = 38 if any("<br>" in text for row in texts for text in row) else 26
    return figure.update_layout(
        xaxis={"side": "top", "ticktext": titles, "tickangle": 0}, height=125 + row_height * len(columns)
    )


def _most_telling(traits: Mapping[str, Mapping[int, Trait]], most: int) -> list[str]:
    """The parts of one column, such as the stretches of a curve, stay together and in their order."""
    leads = {title: sum(abs(each.lead) for each in own.values()) for title, own in traits.items() if own}
    chosen = sorted(leads, key=lambda title: -leads[title])[:most]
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
        case Shares(is_scale=True) as scale:
            return stacked_bars(scale.titles, scale.shares, [plain(name) for name in names])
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
            return "Each line is the mean of a cluster's rows, and its band holds the middle half of them."


def stacked_bars(steps: list[str], shares: np.ndarray, titles: list[str]) -> go.Figure:
    """A bar for each row, from the scale's low end in orange to its high in blue. `titles` are escaped."""
    colours = sample_colorscale(_LOW_TO_HIGH, len(steps)) if len(steps) > 1 else [_LOW_TO_HIGH[-1]]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": plain(shortened(step, 30)),
            "x": own,
            "y": list(range(len(titles))),
            "marker": {"color": colour},
            "text": [f"{each:.0%}" if each >= 0.06 else "" for each in own],
            "textfont": {"color": "#1f2933"},
            "textposition": "inside",
            "insidetextanchor": "middle",
            "hoverinfo": "name+text",
        }
        for step, own, colour in zip(steps, shares.T, colours, strict=True)
    ]
    y = axis(
        tickvals=list(range(len(titles))), ticktext=titles, autorange="reversed", showgrid=False, ticklabelstandoff=6
    )
    legend = {"orientation": "h", "traceorder": "normal", "y": 1, "yanchor": "bottom"}
    return figure_of(
        traces,
        axis(visible=False, range=[0, 1]),
        y,
        80 + 26 * len(titles),
        barmode="stack",
        legend=legend,
        showlegend=True,
    )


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
    traces = []
    for number, name, means, lows, highs in zip(numbers, names, lines.means, *lines.bands, strict=True):
        band = {"fill": "toself", "fillcolor": colour_of(number), "opacity": 0.16, "line": {"width": 0}}
        outline = line(np.append(places, places[::-1]), np.append(lows, highs[::-1]), name, hoverinfo="skip")
        traces.append(outline | band | {"showlegend": False, "legendgroup": str(number)})
        traces.append(line(places, means, name, colour_of(number), hoverinfo="y+name", legendgroup=str(number)))
    ticks = places[:: -(-len(places) // _MOST_TICKS)].tolist()
    x = axis(tickvals=ticks, ticktext=[plain(lines.titles[place][:20]) for place in ticks])
    return figure_of(
        traces, x, axis("Mean"), 440, showlegend=True, legend={"orientation": "h", "y": 1, "yanchor": "bottom"}
    )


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
