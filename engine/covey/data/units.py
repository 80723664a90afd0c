"""Whether the features plainly share a unit, so that scaling them apart would only distort them."""

import numpy as np

from covey.data.kinds.base import Kind, Values
from covey.data.preparing.roles import is_coordinate
from covey.threads import map_columns

_ONE_UNIT = 5  # spreads within this factor are taken to be in the same unit
_MANY_COLUMNS = 40
_ONE_UNIT_FOR_COORDINATES = 25


def share_a_unit(features: list[Kind], values: Values) -> bool:
    if len(features) == 1 and features[0].keeps_its_unit_alone:
        return True
    if len(features) < _MANY_COLUMNS and not are_coordinates(features):
        return False  # their own units would make the answer depend on whether a length is in metres or in feet
    found = map_columns(lambda kind: kind.spread(values), features, len(next(iter(values.values()))), "Preparing")
    if None in found:
        return False
    deviations, ranges = np.array(found).T
    if are_coordinates(features):
        return bool(deviations.max() <= _ONE_UNIT_FOR_COORDINATES * deviations.min())
    # Among many columns of one kind a few are always nearly constant. Pixels at the edge still have the full range.
    return any(each.max() <= _ONE_UNIT * np.quantile(each, 0.3) for each in (deviations, ranges))


def are_coordinates(features: list[Kind]) -> bool:
    return len(features) <= 3 and all(is_coordinate(each.name) for each in features)
