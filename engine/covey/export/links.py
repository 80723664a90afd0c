"""Links as CSV, by row ID."""

from collections.abc import Sequence
from typing import IO

import pyarrow as pa

from covey.analysis.describing.rows import ids_of
from covey.analysis.pipeline.run import Prepared
from covey.analysis.steering.link_files import NAMED
from covey.constraints.links import Link, by_kind
from covey.export.delimited import write_delimited


def write_links(prepared: Prepared, links: Sequence[Link], file: IO[bytes]) -> None:
    must, cannot, named = by_kind(links)
    first = ids_of(prepared, [*must[:, 0], *cannot[:, 0], *named])
    second = [*ids_of(prepared, [*must[:, 1], *cannot[:, 1]]), *named.values()]
    kinds = ["together"] * len(must) + ["apart"] * len(cannot) + [NAMED] * len(named)
    write_delimited(pa.table({"first": first, "second": second, "link": kinds}), file, ",")
