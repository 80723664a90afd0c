"""Every kind of column."""

from covey.data.kinds.base import Kind
from covey.data.kinds.category import Category
from covey.data.kinds.choices import Choices
from covey.data.kinds.curve import Curve
from covey.data.kinds.date import Date
from covey.data.kinds.duration import Duration
from covey.data.kinds.number import Number, YesNo
from covey.data.kinds.ordered import Ordered
from covey.data.kinds.place import Place
from covey.data.kinds.ratings import Ratings
from covey.data.kinds.text import Text
from covey.data.kinds.time_of_day import TimeOfDay
from covey.data.kinds.vector import Vector

# A column is of the first kind that recognises it.
_CHOOSABLE = (Number, YesNo, Date, Duration, TimeOfDay, Place, Curve, Vector, Ordered, Choices, Text, Category)
KINDS: dict[str, type[Kind]] = {kind.key: kind for kind in _CHOOSABLE}
SAVED_KINDS: dict[str, type[Kind]] = KINDS | {Ratings.key: Ratings}
