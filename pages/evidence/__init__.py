"""Each method's own evidence, as tabs of the Cluster page."""

from pages.evidence import density, others, rspce

EVIDENCE = {
    "rspce": rspce.TABS,
    "ssmd": density.TABS,
    "aadbscan": density.TABS,
    "kappa": others.KAPPA,
    "covering": others.COVERING,
    "hierarchical": others.HIERARCHY,
}
