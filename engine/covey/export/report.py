"""One self-contained HTML report."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import IO

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from covey.analysis.assigning.moves import Moves
from covey.analysis.describing.explanation import explain, members_of
from covey.analysis.describing.findings import chance_in_words, findings_of
from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.stability import Stability, stability_of
from covey.analysis.how_many.evidence import gather, standing_of
from covey.analysis.judging.comparisons import describe
from covey.analysis.judging.scores import READINGS, scores_of
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.views.projection import default_view, project
from covey.analysis.work.answer import Answer
from covey.export.html import BAR_NOTE, STYLE, outcomes_in_words, overview_table, table, tag, traits_table
from covey.figures.how_many import criteria_heatmap
from covey.figures.moves import moves_heatmap
from covey.figures.overview import overview_figure
from covey.figures.portraits import portraits_of
from covey.figures.profiles import traits_heatmap
from covey.figures.scatter import scatter_figure
from covey.figures.style import colour_of
from covey.wording import counted, figure, listed, share

_WIDTH = 720
_MOST_CARDS = 60
_MOST_MEMBERS, _FIRST_MEMBERS = 200, 8
_USUAL_MOST_K, _MOST_K = 12, 40
_HEAD = f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:">
<style>
@page {{ margin: 14mm 9mm; }}
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 720px; margin: 1.5rem auto; }}
h1 {{ margin: 0; font-size: 1.6em; line-height: 1.2; }} h2 {{ margin: 1.5em 0 0.4em; break-after: avoid; }} h3, section p {{ margin: 0.3em 0; }}
table {{ border-collapse: collapse; width: 100%; }} th, td {{ text-align: left; padding: 0.25em 0.6em 0.25em 0; border-bottom: 1px solid #dde3e9; }}
.overview {{ font-size: 0.92em; }} .overview th {{ vertical-align: bottom; }} .overview td {{ white-space: pre; }} .overview td:first-child {{ min-width: 11em; white-space: normal; }}
section {{ border-left: 5px solid; padding-left: 1em; margin: 1.3em 0; }} section, figure, tr {{ break-inside: avoid; }}
.findings {{ background: #eef4fa; border-radius: 0.5em; padding: 0.2em 1em; margin: 0.9em 0; print-color-adjust: exact; }}
.findings p {{ margin: 0.55em 0; }} .findings p:first-child {{ font-weight: 600; }}
h2 + small, h2 + p {{ display: block; break-after: avoid; }} figure {{ margin: 0.8em 0; }} small, figcaption {{ color: #5a6775; font-size: 0.88em; }}
{STYLE}</style>"""


def write_report(answer: Answer, file: IO[bytes]) -> None:
    result, names = answer.result, answer.names()
    verdict, stability = verdict_of(result), stability_of(result)
    doubt = "" if stability is None or stability.has_a_steady_k else stability.k_in_words()
    _write(
        file,
        answer,
        [
            *_opening(answer, names, verdict.headline, [verdict.caution, doubt], verdict.detail),
            *_cards(answer, names, stability),
            *_pictures(answer, names),
            *_evidence_for_k(answer, stability),
            *_method(answer),
        ],
    )


def write_assignment_report(
    answer: Answer,
    project_name: str,
    notes: Sequence[str],
    moves: Moves | None,
    names: Mapping[int, str],
    file: IO[bytes],
) -> None:
    """Of new rows that were given a project's clusters. `names` also has those of clusters that got no row."""
    headline = f"{answer.result.prepared.table.size_in_words} in the clusters of {project_name}."
    parts = _opening(answer, names, headline, notes, "")
    if moves:
        parts += [tag("h2", "Who moved"), tag("p", moves.in_words()), _figure(moves_heatmap(moves.counts(names)), "")]
    _write(file, answer, [*parts, *_cards(answer, names, None)])


def _write(file: IO[bytes], answer: Answer, parts: list[str]) -> None:
    title = tag("title", f"Clusters of {answer.result.prepared.table.name}")
    file.write("\n".join([_HEAD, title, f"<script>{get_plotlyjs()}</script>", *parts]).encode())


def _opening(
    answer: Answer, names: Mapping[int, str], headline: str, cautions: Sequence[str], detail: str
) -> list[str]:
    result, overview = answer.result, overview_of(answer)
    prepared, aside = result.prepared, len(result.prepared.whole) - len(result.prepared.table)
    source = (
        f"{prepared.table.name}: {prepared.table.size_in_words}{f', with {aside:,} more set aside' if aside else ''}."
    )
    findings = "".join(tag("p", each) for each in findings_of(answer, names))
    colours = {number: colour_of(colour) for number, colour in zip(*answer.numbering, strict=True)}
    first = next(iter(overview.figures), None)
    notes = [
        *map(chance_in_words, overview.figures),
        "Other columns give medians or shares, unless marked as means." if overview.typicals else "",
    ]
    members = {
        names[answer.numbers[each]]: members_of(result, each)
        for each in np.argsort(answer.numbers)[:_MOST_CARDS].tolist()
    }
    return [
        tag("h1", headline),
        tag("small", source),
        tag("p", " ".join(cautions)) if any(cautions) else "",
        f'<div class="findings">{findings}</div>' if findings else "",
        overview_table(overview, names, dict.fromkeys((-1, -2), colour_of(-1)) | colours),
        tag("small", " ".join(notes)),
        *(f"<p>{tag('b', name)}: {escape(listed(own, _FIRST_MEMBERS))}.</p>" for name, own in members.items() if own),
        _figure(overview_figure(answer, overview, names, first), "") if len(overview.numbers) > 1 else "",
        tag("p", detail) if detail else "",
    ]


def _cards(answer: Answer, names: Mapping[int, str], stability: Stability | None) -> list[str]:
    result, explanation, overview = answer.result, explain(answer.result), overview_of(answer)
    parts = [tag("h2", "The clusters"), tag("small", BAR_NOTE)]
    for cluster in np.argsort(answer.numbers)[:_MOST_CARDS].tolist():
        number, rule, size = int(answer.numbers[cluster]), explanation.rules.get(cluster), result.sizes[cluster]
        colour, members = colour_of(answer.numbering.colours[cluster]), members_of(result, cluster)
        facts = [f"Cluster {number}", f"{counted(size, overview.noun)} ({share(size / overview.sizes.sum())})"]
        facts += [outcomes_in_words(overview, number), stability.in_words(cluster) if stability else ""]
        parts += [
            f'<section style="border-color: {colour}">',
            tag("h3", names[number]),
            tag("p", " · ".join(filter(None, facts))),
            traits_table(explanation.highlights[cluster], colour),
            tag("p", f"Members, the most typical first: {listed(members, _MOST_MEMBERS)}.") if members else "",
            tag("small", f"Rule: {rule.text}. {rule.in_words()} {rule.warning}") if rule and result.k > 1 else "",
            "</section>",
        ]
    return parts


def _pictures(answer: Answer, names: Mapping[int, str]) -> list[str]:
    result, prepared = answer.result, answer.result.prepared
    projection = project(prepared, default_view(result)).thinned(1500)
    shown = f"Showing {len(projection.rows):,} of the rows." if len(projection.rows) < len(prepared.X) else ""
    scatter = scatter_figure(
        projection, prepared.X, answer.colour_labels, answer.by_colour(names.__getitem__), height=420
    )
    scatter.update_layout(legend={"orientation": "h", "y": -0.15}, margin_r=10)
    parts = [tag("h2", "Pictures"), _figure(scatter, f"{projection.caption} {shown}")]
    parts += [
        _figure(each.figure, each.caption) for each in portraits_of(answer, names.__getitem__)[:1] if each.is_special
    ]
    if result.k:
        heatmap = traits_heatmap(explain(result).profiles.traits, answer.numbers, names, most_columns=16, letters=60)
        parts.append(
            _figure(
                heatmap, "Medians, unless marked as means, and shares. Blue is above the other rows, and orange below."
            )
        )
    return parts


def _evidence_for_k(answer: Answer, stability: Stability) -> list[str]:
    result = answer.result
    most = int(np.clip(result.k + 3, _USUAL_MOST_K, _MOST_K))
    evidence = gather(result.prepared, most, result.recipe.seed, slow=False)
    sentences = [stability.k_in_words(), *standing_of(result, evidence, most).sentences]
    caption = "Each criterion scores k-means at every k. A dot is its choice, and a stronger blue is better."
    chart = _figure(criteria_heatmap(evidence, most), caption) if evidence.sweep.ks.size else ""
    return [tag("h2", f"Why {counted(result.k, 'cluster')}"), tag("p", " ".join(sentences)), chart]


def _method(answer: Answer) -> list[str]:
    result, summary = answer.result, answer.result.prepared.units.summary
    notes = [*result.prepared.notes(), f"Method: {describe(result.recipe)}.", *result.model.notes_]
    scores = [
        (name, "" if value is None else figure(value), f"{READINGS[name]} {remark}")
        for name, (value, remark) in scores_of(result).items()
    ]
    return [
        tag("h2", "How they were found"),
        f"<ul>{''.join(tag('li', note) for note in notes)}</ul>",
        table(("Column", "What it holds"), [(each.title, summary.meaning(each)) for each in summary.measures])
        if summary
        else "",
        table(("Score", "Value", "How to read it"), scores),
        tag(
            "small",
            "Stability is a cluster's mean Jaccard similarity with its best match, over ten runs on random subsets of the rows.",
        ),
    ]


def _figure(chart: go.Figure, caption: str) -> str:
    config = {"displayModeBar": False, "showSendToCloud": False}
    html = chart.update_layout(width=_WIDTH).to_html(config, include_plotlyjs=False, full_html=False, validate=False)
    return f"<figure>{html}{tag('figcaption', caption)}</figure>"
