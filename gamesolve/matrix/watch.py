"""The time limit and the progress line of one solve."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from gamesolve.errors import TimeLimitError


@dataclass(frozen=True)
class Watch:
    """`deadline` is a reading of `time.monotonic`."""

    deadline: float = float("inf")
    on_tick: Callable[[], object] = lambda: None

    def tick(self) -> None:
        if time.monotonic() >= self.deadline:
            raise TimeLimitError("the time limit passed before the game was solved")
        self.on_tick()
