"""What every source of a table can do. The defaults suit a small one that comes with Covey."""

from abc import ABC, abstractmethod
from typing import ClassVar

from covey.data.reading import Reading
from covey.data.streams.base import Stream
from covey.data.table import Table
from covey.threads import Spread


class BaseSource(ABC):
    is_upload: ClassVar[bool] = False  # the user's own rows, which no link may carry
    is_streamed: ClassVar[bool] = False  # `load` gives a sample, and `stream` all rows
    may_be_empty: ClassVar[bool] = False  # it is taken up even while `load` refuses it

    @abstractmethod
    def load(self, reading: Reading) -> Table: ...

    def stream(self, reading: Reading) -> Stream | None:
        """All rows, if the table holds only a sample of them."""
        return None

    def executors(self) -> Spread | None:
        """Where passes over the stream run, if not on this machine."""
        return None

    def file_content(self) -> bytes | None:
        """The file that `load` reads, if there is one that fits in memory."""
        return None

    def bytes_held(self) -> int:
        """The memory that the source itself keeps."""
        return 0

    def cells_to_generate(self) -> int:
        """How much work `load` does from nothing but a few settings."""
        return 0
