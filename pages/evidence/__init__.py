"""Each method's own evidence, as tabs of the Cluster page."""

from pages.evidence import density, rspce

EVIDENCE = {"rspce": rspce.TABS, "ssmd": density.TABS, "aadbscan": density.TABS}
