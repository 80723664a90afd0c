"""Each method's own evidence, as tabs of the Cluster page."""

from collections.abc import Callable

from covey.analysis.projection import Projection
from pages.evidence import rspce
from pages.widgets.workspace import Shown

EVIDENCE: dict[str, dict[str, Callable[[Shown, Projection], None]]] = {"rspce": rspce.TABS}
