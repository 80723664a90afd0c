"""Each method's own evidence, as tabs of the Cluster page."""

from collections.abc import Callable

from covey.analysis.projection import Projection
from pages.evidence import auto, density, others, rspce
from pages.server.workspace import Shown

EVIDENCE: dict[str, dict[str, Callable[[Shown, Projection], None]]] = {
    "auto": {"Levels": auto.levels},
    "rspce": rspce.TABS,
    "ssmd": density.TABS,
    "aadbscan": density.TABS,
    "kappa": others.KAPPA,
    "covering": others.COVERING,
    "hierarchical": others.HIERARCHY,
}
