"""Pieces of HTML that the report and the Explain page share. Every text is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from covey.analysis.describing.overview import Figures, Overview
from covey.analysis.describing.profiles import Line
from covey.data.idioms import in_words
from covey.wording import plural, share

STYLE = """
.covey-traits { width: 100%; border-collapse: collapse; }
.covey-traits td { padding: 0.2em 0.5em 0.2em 0; border: 0; vertical-align: baseline; overflow-wrap: anywhere; }
.covey-traits td:nth-child(2) { width: 72px; }
.covey-traits td:nth-child(3) { width: 38%; }
.covey-traits small { display: block; opacity: 0.7; }
.covey-traits span { opacity: 0.7; }
.covey-bar { position: relative; width: 64px; height: 9px; background: #8883; border-radius: 2px; print-color-adjust: exact; }
.covey-bar div { position: absolute; height: 100%; border-radius: 2px; }
.covey-bar i { position: absolute; top: -3px; height: 15px; border-left: 1.5px solid; }
"""
BAR_NOTE = (
    "Values are medians, unless marked as means. Each bar is the cluster's share or rank, and its tick is all rows. "
    "“Mid” means that other clusters lie both above and below."
)


def tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["".join(tag("th", cell) for cell in header), *("".join(tag("td", cell) for cell in row) for row in rows)]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def traits_table(lines: list[Line], colour: str) -> str:
    rows = []
    for line in lines:
        trait, (own, usual) = line.trait, np.clip(line.trait.marks, 0, 1)
        bar = f'<div style="width: {own:.0%}; background: {colour}"></div><i style="left: {usual:.0%}"></i>'
        phrase = escape(trait.phrase[0].upper() + trait.phrase[1:]) + tag("small", line.echoes_in_words())
        values = f"{tag('b', trait.inside)} {tag('span', f'against {trait.overall}')}"
        rows.append(f'<tr><td>{phrase}</td><td><div class="covey-bar">{bar}</div></td><td>{values}</td></tr>')
    return f'<table class="covey-traits">{"".join(rows)}</table>'


def outcomes_in_words(overview: Overview, number: int) -> str:
    """Of one cluster."""
    line, parts = overview.numbers.tolist().index(number), []
    for each in overview.figures:
        quantity = each.quantity
        if each.is_outcome and not np.isnan(each.means[line]):
            parts.append(f"{quantity.title} {quantity.show(each.means[line])}, against {quantity.show(each.overall)}")
        elif each.shares is not None:
            parts.append(f"{share(each.shares[line])} of {in_words(quantity.title)}")
    return " · ".join(parts)


def overview_table(overview: Overview, names: Mapping[int, str], colours: Mapping[int, str]) -> str:
    columns = {
        plural(overview.noun).capitalize(): [
            f"{size:,} ({share(part)})" for size, part in zip(overview.sizes, overview.shares, strict=True)
        ]
    }
    for each in overview.figures:
        columns |= _figures_as_text(each)
    columns |= {in_words(quantity.title): list(map(quantity.show, values)) for quantity, values in overview.typicals}
    rows = ["".join(tag("th", title[0].upper() + title[1:]) for title in ("Cluster", *columns))]
    for line, number in enumerate(overview.numbers.tolist()):
        name = f'<td><b style="color: {colours[number]}">■</b> {escape(names[number])}</td>'
        rows.append(name + "".join(tag("td", cells[line]) for cells in columns.values()))
    return '<table class="overview">' + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _figures_as_text(figures: Figures) -> dict[str, list[str]]:
    title, show = in_words(figures.quantity.title), figures.quantity.show
    if not figures.is_outcome and figures.shares is not None:
        return {f"Mean {title}": list(map(show, figures.means)), f"Share of {title}": list(map(share, figures.shares))}
    ends = zip(figures.means, figures.lows, figures.highs, strict=True)
    means = [
        show(mean) if np.isnan(low) else f"{show(mean)}\n({show(low)} to {show(high)})" for mean, low, high in ends
    ]
    return {
        f"{title} (95% interval)": means,
        f"Lift in {title}": ["" if np.isnan(lift) else f"{lift:.1f}×" for lift in figures.lifts],
    }
