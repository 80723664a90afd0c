"""What a change of links did, in a sentence, and which columns the links say matter."""

import numpy as np

from covey.analysis.pipeline.run import Prepared
from covey.analysis.work.answer import Answer
from covey.data.matrix import sample_rows
from covey.data.titles import Titles
from covey.metrics.agreement import cross_table
from covey.wording import counted, listed, spoken

_ROWS = 2000
_NEARLY_ALL = 0.9
_ALSO = 0.75  # of the leading column's difference
_WORDS = {2: "two", 3: "three", 4: "four"}


def what_happened(before: Answer, after: Answer) -> str:
    """Both are about the same rows. Clusters are matched by their colours."""
    old, new = before.colour_labels + 1, after.colour_labels + 1
    moves = cross_table(old, new)
    sizes = moves.sum(axis=1)
    moves[np.diag_indices(min(moves.shape))] = 0
    count = int(moves.sum())
    if set(after.result.recipe.links) < set(before.result.recipe.links):
        return f"Without that link, {counted(count, 'row')} moved." if count else "Without that link, no row moved."
    if not count:
        named = [name for name in after.own_names.values() if name not in before.own_names.values()]
        return f"That cluster is now called {named[0]}." if len(named) == 1 else "No row moved."
    old_name, new_name = (each.by_colour(each.short_name) for each in (before, after))
    moved = f"{counted(count, 'row')} moved"
    sources, targets = (np.flatnonzero(moves.any(axis=axis)).tolist() for axis in (1, 0))
    are_new = [target >= len(sizes) or not sizes[target] for target in targets]
    if len(sources) == 1 and sources[0] and all(are_new):
        return _split_in_words(after, np.flatnonzero(old == sources[0]), old_name(sources[0] - 1))
    if len(targets) == 1 and not are_new[0] and (moves.sum(axis=1) >= _NEARLY_ALL * sizes)[sources].all():
        return f"Joined {listed([old_name(each - 1) for each in (*targets, *sources)])}: {moved}."
    origins = listed([old_name(each - 1) for each in sources], 3)
    if set(sources) == set(targets):
        return f"{moved} between {origins}."
    return f"{moved} from {origins} to {listed([new_name(each - 1) for each in targets], 3)}."


def _split_in_words(after: Answer, rows: np.ndarray, name: str) -> str:
    numbers, sizes = np.unique(after.labels[rows], return_counts=True)
    columns = _parting_columns(after.result.prepared, rows, after.labels[rows] == numbers[sizes.argmax()])
    parts = [f"{after.short_name(number)} has {size:,}" for number, size in zip(numbers.tolist(), sizes, strict=True)]
    parts[0] += " row" if sizes[0] == 1 else " rows"
    return f"Split {name} in {_WORDS.get(len(parts), len(parts))}, mainly by {columns}. {listed(parts, 4)}."


def telling_columns(prepared: Prepared, weights: np.ndarray) -> dict[str, float]:
    """The features by their learned weight, as a share of the greatest. `weights` are by column of the matrix."""
    by_feature = np.maximum.reduceat(weights, [block.start for block in prepared.preparation.encoder_.blocks])
    order = np.argsort(-by_feature, kind="stable")[:20].tolist()
    return {_title(prepared, place): float(by_feature[place] / by_feature.max()) for place in order}


def _parting_columns(prepared: Prepared, rows: np.ndarray, has_stayed: np.ndarray) -> str:
    sides = (rows[has_stayed], rows[~has_stayed])
    first, second = (
        prepared.X[side[sample_rows(len(side), _ROWS)]].sum(axis=0) / min(_ROWS, len(side) or 1) for side in sides
    )
    starts = [block.start for block in prepared.preparation.encoder_.blocks]
    gaps = np.sqrt(np.add.reduceat((first - second) ** 2, starts))
    leading = [place for place in np.argsort(-gaps)[:2].tolist() if gaps[place] >= _ALSO * gaps.max()]
    return listed([spoken(_title(prepared, place)) for place in leading])


def _title(prepared: Prepared, feature: int) -> str:
    kind = prepared.preparation.encoder_.kinds[feature]
    return Titles(prepared.preparation.roles_).of(kind.name, kind.columns)
