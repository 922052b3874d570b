"""A wait of up to hours, cut into short calls of a module. So it holds no lock, and ends when its run is killed."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.wording import some_of

# Below the time after which a step reports by itself.
SECONDS_OF_A_CALL = 8


@dataclass(frozen=True)
class Patience:
    deadline: float  # by this machine's clock

    @classmethod
    def of(cls, seconds: float, deadline: float | None = None) -> Patience:
        return cls(deadline or time.time() + seconds)

    @property
    def seconds_left(self) -> int:
        return max(0, round(self.deadline - time.time()))

    def outlasts(self, look: Callable[[], list[str]], pause: float) -> list[str]:
        """What `look` still finds when this call's time is up."""
        end = min(self.deadline, time.time() + SECONDS_OF_A_CALL)
        while (found := look()) and time.time() < end:
            time.sleep(max(0, min(pause, end - time.time())))
        return found

    def go_on(self, awaited: Sequence[str], where: str) -> dict[str, Any]:
        """The result with which the action cuda_step calls the module again, unless the time is up."""
        names = some_of(awaited)
        if time.time() >= self.deadline:
            message = f"cudafit_drain_seconds ran out with {names} still {where}. Nothing was ended."
            raise CudafitError(Finding("drain-timeout", message, "run again later, or raise cudafit_drain_seconds."))
        progress = f"waiting for {names}, for up to {self.seconds_left} s more"
        return {"running": True, "progress": progress, "again": {"deadline": self.deadline}}
