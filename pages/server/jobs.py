"""Slow work on background threads."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from covey.progress import Watch, watching

if TYPE_CHECKING:
    from pages.server.fair_share import FairShare

type Slot = tuple[str, str]  # a browser tab, and a kind of work


@dataclass(eq=False)
class Job:
    key: object
    watch: Watch = field(default_factory=Watch)
    outcome: Future[Any] = field(default_factory=Future)
    last_awaited: float = field(default_factory=time.monotonic)

    def run(self, work: Callable[[], Any], fair_share: FairShare) -> None:
        self.watch.give_way = fair_share.give_way
        try:
            with watching(self.watch):
                self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            fair_share.finish()

    def stop(self) -> None:
        self.watch.cancelled = True


class Jobs:
    """One visitor's. A slot holds one job: a new key stops the last, and the same key finds it again."""

    def __init__(self) -> None:
        self._jobs: dict[Slot, Job] = {}
        self._lock = Lock()

    def started(self, slot: Slot, key: object, work: Callable[[], Any], fair_share: FairShare) -> Job:
        with self._lock:
            job = self._jobs.get(slot)
            if job is None or job.key != key:
                if job:
                    job.stop()
                self._jobs[slot] = job = Job(key)
                Thread(target=job.run, args=[work, fair_share], daemon=True).start()
            job.last_awaited = time.monotonic()
            return job

    def drop(self, job: Job) -> None:
        job.stop()
        with self._lock:
            self._jobs = {slot: each for slot, each in self._jobs.items() if each is not job}

    def drop_abandoned(self, seconds: float) -> None:
        with self._lock:
            jobs = list(self._jobs.values())
        for job in jobs:
            if time.monotonic() - job.last_awaited > seconds:
                self.drop(job)
