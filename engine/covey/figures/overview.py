"""The clusters compared by an outcome, by their share of an amount, or by their size."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from covey.analysis.describing.overview import Figures, Overview
from covey.analysis.work.answer import Answer
from covey.figures.style import INK, NOISE, axis, colour_of, figure_of, line, plain
from covey.wording import plural, share, shortened

_MOST_BARS = 30


def overview_figure(answer: Answer, overview: Overview, names: Mapping[int, str], figures: Figures | None) -> go.Figure:
    """An outcome is drawn with its 95% intervals, and an amount as its share beside the share of the rows."""
    numbers = overview.numbers[:_MOST_BARS].tolist()
    by_number = dict(zip(*answer.numbering, strict=True))
    colours, places = [colour_of(by_number.get(each, -1)) for each in numbers], list(range(len(numbers)))
    x, of_the_rows = axis(tickformat=".0%"), f"Share of the {plural(overview.noun)}"

    def bars(values: np.ndarray, name: str, texts: list[str], colour: object = colours) -> dict[str, object]:
        shape = {"type": "bar", "orientation": "h", "x": values[:_MOST_BARS], "y": places, "marker": {"color": colour}}
        return shape | {
            "name": plain(name),
            "text": list(map(plain, texts[:_MOST_BARS])),
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }

    sizes = list(map(share, overview.shares))
    if figures and (figures.is_outcome or figures.shares is None):
        quantity = figures.quantity
        above, below = (
            np.nan_to_num(each)[:_MOST_BARS] for each in (figures.highs - figures.means, figures.means - figures.lows)
        )
        errors = {"error_x": {"array": above, "arrayminus": below, "color": INK, "thickness": 1.2}}
        mean = line(
            [figures.overall] * 2,
            [-0.5, len(places) - 0.5],
            "",
            line={"color": INK, "dash": "dot", "width": 1},
            hoverinfo="skip",
        )
        traces = [bars(figures.means, "", []) | errors, mean]
        title = f"{quantity.title}, with 95% intervals. The dotted line is all {plural(overview.noun)}."
        x = axis(title, tickformat=".0%" if quantity.notation.unit == "%" else None)
    elif figures and figures.shares is not None:
        traces = [
            bars(overview.shares, "", sizes, NOISE) | {"opacity": 0.55},
            bars(figures.shares, "", list(map(share, figures.shares))),
        ]
        x = axis(f"{of_the_rows} (grey), and of {figures.quantity.title}", tickformat=".0%")
    else:
        traces, x = [bars(overview.shares, "", sizes)], axis(of_the_rows, tickformat=".0%")
    texts = [plain(shortened(names[each], 48)) for each in numbers]
    y = axis(tickvals=places, ticktext=texts, autorange="reversed", showgrid=False, ticklabelstandoff=8)
    height = 70 + len(places) * (40 if traces[-1]["type"] == "bar" and len(traces) > 1 else 30)
    return figure_of(traces, x, y, height, showlegend=False, margin={"l": 10, "r": 40, "t": 4, "b": 10})
