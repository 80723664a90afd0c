"""Headers whose upper rows name groups of columns, as in "Sales" above "Spring" and "Autumn"."""

from itertools import pairwise

from covey.data.files.grid import Merge

ANSWER_HEADINGS = frozenset({"Response", "Open-Ended Response"})  # SurveyMonkey's, which add nothing to a name


def heads_groups(upper: list[str], lower: list[str], merges: int) -> bool:
    """Whether one row of names groups the next, and is not a title. `merges` counts its cells merged across."""
    groups = sum(
        bool(upper[left] and lower[left] and lower[right])
        and upper[right] in ("", upper[left])
        and lower[left] != lower[right]
        and (left == 0 or upper[left - 1] != upper[left])
        for left, right in pairwise(range(len(upper)))
    )
    if len(set(upper) - {""}) < 2:
        return False
    names = [name for name in lower if name]
    has_repeats = len(set(names)) < len(names)
    if not groups:  # the lower row may be one of groups itself, with gaps
        is_above_groups = all(below for above, below in zip(upper, lower, strict=True) if above)
        return is_above_groups and has_repeats and sum(map(bool, upper)) < len(names) <= len(lower) / 2
    # A column outside every group has its name in the upper row alone, or in a cell that is merged over both.
    has_lone_name = any(above and below in ("", above) for above, below in zip(upper, lower, strict=True))
    return has_lone_name or (groups > 1 and (has_repeats or not upper[0] or merges > 1))


def joined_names(rows: dict[int, list[str]], merges: tuple[Merge, ...]) -> list[str]:
    """A name for each column, from the header's rows by their place in the grid."""
    *upper, (_, lowest) = rows.items()
    if not upper:
        return lowest
    is_named = [any(cell.strip() for cell in column) for column in zip(*rows.values(), strict=True)]
    starts_group = [False] * len(lowest)
    levels = []
    for place, row in upper:
        merged = {column for first, last in merges if first[0] == place for column in range(first[1] + 1, last[1] + 1)}
        labels = [cell.strip() for cell in row]
        for column, label in enumerate(labels):
            starts_group[column] |= bool(label)
            # Without merged cells to show how far a group goes, it runs up to the next.
            continues = column in merged if merged else column and is_named[column] and not starts_group[column]
            if continues:
                labels[column] = labels[column - 1]
        levels.append(labels)
    levels.append(["" if cell.strip() in ANSWER_HEADINGS else cell.strip() for cell in lowest])
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
