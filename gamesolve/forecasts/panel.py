"""Who said what about which event."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gamesolve.arrays import Bools, Floats, Ints, as_floats
from gamesolve.errors import InputError

if TYPE_CHECKING:
    from gamesolve.forecasts.layouts import Source


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Answers listed event by event, so that a sparse table takes no more room than its answers.

    Event e has the next `counts[e]` entries of `values`. `who` holds their forecasters, as increasing indices into
    `names`. `source` is the table that the answers came from, if any.
    """

    names: tuple[str, ...]
    values: Floats
    who: NDArray[np.integer[Any]]
    counts: Ints
    named: bool = True
    source: Source | None = None

    @classmethod
    def from_matrix(cls, matrix: Floats, names: Sequence[str] | None = None) -> Panel:
        """From probabilities of shape (events, forecasters), with NaN for no answer."""
        events, size = matrix.shape
        labels = tuple(names or (f"forecaster {number}" for number in range(1, size + 1)))
        values, who = matrix.reshape(-1), np.tile(np.arange(size, dtype=np.int32), events)
        if (absent := np.isnan(values)).any():
            counts, given = (
                size - np.bincount(np.flatnonzero(absent) // size, minlength=events),
                np.flatnonzero(~absent),
            )
            return cls(labels, values.take(given), who.take(given), counts, names is not None)
        return cls(labels, values, who, np.full(events, size), names is not None)

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"Panel({len(self)} events, {len(self.names)} forecasters, {len(self.values)} answers)"

    @property
    def complete(self) -> bool:
        return len(self.values) == len(self) * len(self.names)

    @cached_property
    def sizes(self) -> dict[int, int]:
        """For each number of answers that occurs, the number of events that have it."""
        if self.complete:
            return {len(self.names): len(self)} if len(self) else {}
        return {size: int(events) for size, events in enumerate(np.bincount(self.counts)) if events}

    @cached_property
    def event_of_answer(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.counts)

    def blocks(self) -> Iterator[tuple[Ints | slice, Floats]]:
        """Events that have equally many answers, and those answers as rows. Events with none are left out."""
        if self.complete and len(self.values):
            yield slice(None), self.values.reshape(len(self), -1)
            return
        starts = np.cumsum(self.counts) - self.counts
        for size in filter(None, self.sizes):
            events = np.flatnonzero(self.counts == size)
            yield events, self.values.take(starts.take(events) + np.arange(size)[:, None]).T

    def matrix(self) -> Floats:
        """The answers in shape (events, forecasters), with NaN for no answer."""
        matrix = np.full((len(self), len(self.names)), np.nan)
        matrix[self.event_of_answer, self.who] = self.values
        return matrix

    def select(self, events: Bools) -> Panel:
        if events.all():
            return self
        kept = np.repeat(events, self.counts)
        return replace(self, values=self.values[kept], who=self.who[kept], counts=self.counts[events], source=None)


def is_data_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def as_panel(forecasts: Any) -> Panel:
    """A panel, a DataFrame, a mapping of columns, or an array of shape (events, forecasters) or (forecasters,)."""
    if isinstance(forecasts, Panel):
        return forecasts
    if is_data_frame(forecasts) or isinstance(forecasts, dict):
        from gamesolve.forecasts.layouts import read, read_frame

        return read(forecasts) if isinstance(forecasts, dict) else read_frame(forecasts)
    matrix = _with_gaps(forecasts, "forecasts")
    if matrix.ndim not in (1, 2) or not matrix.shape[-1]:
        raise InputError(f"forecasts must have shape (events, forecasters) or (forecasters,), not {matrix.shape}")
    matrix = np.atleast_2d(matrix)
    panel = Panel.from_matrix(matrix)
    if len(panel.values) and not (panel.values.min() >= 0 and panel.values.max() <= 1):
        row, column = np.argwhere((matrix < 0) | (matrix > 1))[0]
        raise InputError(f"forecasts must lie in [0, 1], but row {row}, column {column} is {matrix[row, column]:g}")
    return panel


def as_history(forecasts: Any, outcomes: Any) -> tuple[Panel, Floats, int, int]:
    """The events that have answers and an outcome, those outcomes, and the numbers unresolved and unanswered."""
    if outcomes is not None and is_data_frame(forecasts):
        if isinstance(outcomes, str):
            from gamesolve.forecasts.layouts import read

            forecasts, outcomes = read(forecasts, outcome=outcomes), None
        elif hasattr(outcomes, "reindex") and not outcomes.index.equals(forecasts.index):
            raise InputError("the outcomes' index differs from the forecasts'; align them, or pass an array")
    panel = as_panel(forecasts)
    if outcomes is None and panel.source is None:
        raise InputError("give the outcomes: 1 or 0 for each event, or NaN while it is unresolved")
    known = panel.source.outcomes() if outcomes is None and panel.source else _as_outcomes(outcomes, len(panel))
    resolved = ~np.isnan(known)
    usable = resolved & (panel.counts > 0)
    if not usable.any():
        raise InputError(f"none of the {len(panel)} events has both an outcome and a forecast")
    return (
        panel.select(usable),
        known[usable],
        int((~resolved & (panel.counts > 0)).sum()),
        int((resolved & ~usable).sum()),
    )


def _as_outcomes(outcomes: Any, events: int) -> Floats:
    if (given := np.asarray(outcomes)).dtype.kind in "OUT" and given.ndim == 1:
        from gamesolve.forecasts.outcomes import coded_outcomes
        from gamesolve.tables import from_columns

        known = coded_outcomes(from_columns({"outcome": outcomes}, "the outcomes"), 0)
    else:
        known = _with_gaps(outcomes, "outcomes")
    if known.shape != (events,):
        raise InputError(f"there are {events} events, but the outcomes have shape {known.shape}")
    if (wrong := (known != 0) & (known != 1) & ~np.isnan(known)).any():
        raise InputError(f"outcomes must be 1, 0 or NaN, but got {known[wrong][0]:g} at index {wrong.argmax()}")
    return known


def _with_gaps(values: Any, name: str) -> Floats:
    """Floats, with NaN for what a masked array hides."""
    floats = as_floats(values, name)
    return np.where(values.mask, np.nan, floats) if hasattr(values, "fill_value") else floats
