"""Links as CSV, by row ID."""

from collections.abc import Sequence
from typing import IO

import pyarrow as pa

from covey.analysis.rows import ids_of
from covey.analysis.run import Prepared
from covey.constraints.links import Link, by_kind
from covey.export.delimited import write_delimited


def write_links(prepared: Prepared, links: Sequence[Link], file: IO[bytes]) -> None:
    must, cannot = by_kind(links)
    first, second = (ids_of(prepared, [*must[:, end], *cannot[:, end]]) for end in (0, 1))
    kinds = ["together"] * len(must) + ["apart"] * len(cannot)
    write_delimited(pa.table({"first": first, "second": second, "link": kinds}), file, ",")
