"""How many went from each cluster to each other."""

import pandas as pd
import plotly.graph_objects as go

from covey.figures.heatmap import heatmap, wrapped

_MOST = 25
_LETTERS_ACROSS = 60  # as fit beside the rows' names on a printed page


def moves_heatmap(counts: pd.DataFrame) -> go.Figure:
    """Shaded by the share of each earlier cluster."""
    shown = [*range(min(len(counts), _MOST) - 1), -1]
    counts = counts.iloc[shown, shown]
    shares = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True).clip(1)
    texts = [[f"{count:,}" if count else "" for count in row] for row in counts.to_numpy().tolist()]
    figure = heatmap(shares, list(counts.index), list(counts.columns), texts, title="Later")
    titles = [wrapped(title, max(8, _LETTERS_ACROSS // len(counts)), 3) for title in counts.columns]
    return figure.update_layout(
        xaxis={"side": "top", "ticktext": titles, "tickangle": 0},
        yaxis_title_text="Earlier",
        height=130 + 36 * len(counts),
    )
