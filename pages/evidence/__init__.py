"""Each method's own evidence, as tabs of the Cluster page."""

from pages.evidence import rspce

EVIDENCE = {"rspce": rspce.TABS}
