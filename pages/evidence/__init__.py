"""Each method's own evidence, as tabs of the Cluster page."""

from pages.evidence import auto, density, others, rspce

EVIDENCE = {
    "auto": {"Levels": auto.levels},
    "rspce": rspce.TABS,
    "ssmd": density.TABS,
    "aadbscan": density.TABS,
    "kappa": others.KAPPA,
    "covering": others.COVERING,
    "hierarchical": others.HIERARCHY,
}
