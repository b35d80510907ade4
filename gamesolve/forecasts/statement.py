"""What was done to a panel, and what can be promised, for people and for programs."""

from typing import Any

import numpy as np

from gamesolve.forecasts.combiner import Combiner
from gamesolve.forecasts.panel import Panel


def statement(combiner: Combiner, panel: Panel) -> tuple[list[str], dict[str, Any]]:
    """Sentences, and the same facts as data."""
    guarantees = {size: combiner.guarantee(size) for size in panel.sizes if size}
    events: dict[str, int] = {}
    for size, guarantee in guarantees.items():
        events[str(guarantee)] = events.get(str(guarantee), 0) + panel.sizes[size]
    if 0 in panel.sizes:
        events["No one answered, so there is no forecast."] = panel.sizes[0]
    lines = [text if len(events) == 1 else f"{counted(count, 'event')}: {text}" for text, count in events.items()]
    certain = (panel.values == 0) | (panel.values == 1)
    rounding_sizes = [size for size in guarantees if combiner.scheme(size).rounding]
    rounded = int(np.isin(panel.counts[panel.event_of_answer[certain]], rounding_sizes).sum()) if certain.any() else 0
    if rounded:
        ends = f"{combiner.rounding:g} or {1 - combiner.rounding:g}"
        lines.append(f"{counted(rounded, 'forecast')} of 0 or 1 read as {ends}; --rounding 0 turns that off.")
    return lines, {
        "events": len(panel),
        "unanswered": panel.sizes.get(0, 0),
        "rounding": combiner.rounding,
        "rounded": rounded,
        "guarantees": [{**own.data(), "events": panel.sizes[size]} for size, own in guarantees.items()],
    }


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
