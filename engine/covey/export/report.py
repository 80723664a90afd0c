"""One self-contained HTML report."""

from html import escape
from typing import IO

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from covey.analysis.answer import Answer
from covey.analysis.comparisons import describe
from covey.analysis.explanation import explain, stability_in_words, stability_of
from covey.analysis.projection import default_view, project
from covey.analysis.scores import READINGS, scores_of
from covey.analysis.verdict import verdict_of
from covey.plots.profiles import traits_heatmap
from covey.plots.scatter import scatter_figure
from covey.plots.style import colour_of
from covey.wording import counted, figure, share

_WIDTH = 720
_MOST_CARDS = 60
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 720px; margin: 2rem auto; }
h1 { margin-bottom: 0.2em; } h2 { margin-top: 1.6em; break-after: avoid; } h3, section p { margin: 0.3em 0; }
table { border-collapse: collapse; width: 100%; } th, td { text-align: left; padding: 0.2em 0.6em 0.2em 0; border-bottom: 1px solid #dde3e9; }
section { border-left: 5px solid; padding-left: 1em; margin: 1.4em 0; } section, figure, tr { break-inside: avoid; }
td:last-child:not(section td) { min-width: 12em; } section td { width: 33%; } figure { margin: 1em 0; } small, figcaption { color: #5a6775; font-size: 0.88em; }
</style>"""


def write_report(answer: Answer, file: IO[bytes]) -> None:
    result, names = answer.result, answer.names()
    prepared, verdict, explanation, stability = (
        result.prepared,
        verdict_of(result),
        explain(result),
        stability_of(result),
    )
    order, aside = np.argsort(answer.numbers).tolist(), len(prepared.whole) - len(prepared.table)
    projection = project(prepared, default_view(result)).thinned(1500)
    shown = f"Showing {len(projection.rows):,} of the rows." * (len(projection.rows) < len(prepared.X))
    name_of = answer.by_colour(lambda number: names[number][:45])
    scatter = scatter_figure(projection, prepared.X, answer.colour_labels, name_of, height=520)
    summary = [
        (
            answer.numbers[each],
            names[answer.numbers[each]],
            f"{result.sizes[each]:,}",
            share(result.sizes[each] / len(prepared.X)),
            stability_in_words(stability[each]),
        )
        for each in order
    ]
    parts = [
        _HEAD,
        _tag("title", f"Clusters of {prepared.table.name}"),
        f"<script>{get_plotlyjs()}</script>",
        _tag("h1", f"Clusters of {prepared.table.name}"),
        _tag(
            "p",
            f"Clustered: {prepared.table.size_in_words}{f', with {aside:,} more set aside' * bool(aside)}. {verdict.in_words()}",
        ),
        _table(("No.", "Name", "Rows", "Share", "Under resampling"), summary),
        _figure(
            scatter.update_layout(legend={"orientation": "h", "y": -0.15}, margin_r=10), f"{projection.caption} {shown}"
        ),
        _tag("h2", "The clusters"),
        _tag("small", "Values are medians, unless marked as means."),
    ]
    for cluster in order[:_MOST_CARDS]:
        number, rule = int(answer.numbers[cluster]), explanation.rules.get(cluster)
        traits = [(each.phrase, each.inside, each.overall) for each in explanation.profiles.highlights(cluster)]
        parts += [
            f'<section style="border-color: {colour_of(answer.numbering.colours[cluster])}">',
            _tag("h3", f"{names[number]} ({counted(result.sizes[cluster], 'row')})"),
            _table(("What sets it apart", "This cluster", "All rows"), traits) if traits else "",
            _tag("p", f"Rule: {rule.text}. {rule.in_words()} {rule.warning}") if rule else "",
            "</section>",
        ]
    columns = {number: names[number] for number in answer.numbers.tolist()}
    scores = [
        (name, "" if value is None else figure(value), f"{READINGS[name]} {remark}")
        for name, (value, remark) in scores_of(result).items()
    ]
    parts += [
        _tag("h2", "Column by column"),
        _figure(
            traits_heatmap(explanation.profiles.traits, answer.numbers, columns),
            "Medians, unless marked as means, and shares. Blue is above the other rows, and orange below.",
        ),
        _tag("h2", "How they were found"),
        _tag(
            "p",
            " ".join(
                [
                    f"Method: {describe(result.recipe)}.",
                    *prepared.file.notes,
                    *prepared.file.doubts,
                    *prepared.units.notes(),
                    *prepared.preparation.notes(),
                    *result.model.notes_,
                ]
            ),
        ),
        _table(("Score", "Value", "How to read it"), scores),
        _tag(
            "small",
            "Stability is a cluster's mean Jaccard similarity with its best match, over ten runs on random subsets of the rows.",
        ),
    ]
    file.write("\n".join(parts).encode())


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def _table(header: tuple[str, ...], rows: list) -> str:
    lines = ["".join(_tag("th", cell) for cell in header), *("".join(_tag("td", cell) for cell in row) for row in rows)]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _figure(chart: go.Figure, caption: str) -> str:
    config = {"displayModeBar": False, "showSendToCloud": False}
    html = chart.update_layout(width=_WIDTH).to_html(config, include_plotlyjs=False, full_html=False, validate=False)
    return f"<figure>{html}{_tag('figcaption', caption)}</figure>"
