"""A study: experts' quantiles for some items, and the truths that are known."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gamesolve.arrays import Bools, Floats, Ints, as_floats, frozen
from gamesolve.errors import InputError

MOST_EXPERTS = 500
MOST_ITEMS = 2_000
MOST_LEVELS = 99
MOST_NUMBERS = 500_000
MOST_NUMBERS_PER_ITEM = 5_000
LARGEST_MAGNITUDE = 1e100
# Excalibur's codes for a missing number, which survive in tables copied from it.
NO_ANSWER = (-999.5, -999.6)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Study:
    """Quantile judgments, checked and read-only.

    `answers` has shape (experts, items, levels), with NaN for no answer, and `levels` are increasing probabilities.
    `truths` maps items to their realisations, or lists one for each item, with NaN where it is unknown.
    `log_items` names the items on a logarithmic scale, which are Excalibur's LOG items.
    """

    answers: Floats
    levels: Floats
    experts: tuple[str, ...]
    items: tuple[str, ...]
    truths: Floats
    log_items: tuple[str, ...]

    def __init__(
        self,
        answers: ArrayLike,
        *,
        levels: ArrayLike = (0.05, 0.5, 0.95),
        experts: Iterable[str] | None = None,
        items: Iterable[str] | None = None,
        truths: Mapping[str, float] | ArrayLike | None = None,
        log_items: Iterable[str] = (),
    ) -> None:
        numbers = as_floats(answers, "answers")
        if numbers.ndim != 3:
            raise InputError(f"answers must have shape (experts, items, levels), not {numbers.shape}")
        check_size(*numbers.shape)
        item_names = _names(items, "item", numbers.shape[1])
        vars(self).update(
            answers=frozen(numbers),
            levels=frozen(_levels(levels, numbers.shape[2])),
            experts=_names(experts, "expert", numbers.shape[0]),
            items=item_names,
            truths=frozen(_truths(truths, item_names)),
            log_items=_among(log_items, item_names, "a log scale"),
        )
        self._check_numbers()

    @property
    def known(self) -> Bools:
        """For each item, whether its truth is known."""
        return ~np.isnan(self.truths)

    @property
    def on_log_scale(self) -> Bools:
        """For each item, whether it is one of `log_items`."""
        named = set(self.log_items)
        return np.array([item in named for item in self.items])

    def frame(self, quantiles: Floats) -> pd.DataFrame:
        """An array of shape (items, levels) as a labelled table."""
        return pd.DataFrame(quantiles, pd.Index(self.items, name="item"), pd.Index(self.levels, name="level"))

    def without_truths(self, items: Iterable[str] | None = None) -> "Study":
        """The same study with the truths of `items` hidden, or with all of them hidden."""
        hidden = set(self.items if items is None else _among(items, self.items, "a truth to hide"))
        return Study(
            self.answers,
            levels=self.levels,
            experts=self.experts,
            items=self.items,
            truths=np.where([item in hidden for item in self.items], np.nan, self.truths),
            log_items=self.log_items,
        )

    def __repr__(self) -> str:
        return (
            f"Study({len(self.experts)} experts, {len(self.items)} items, {self.known.sum()} known truths, "
            f"levels {', '.join(map(level_name, self.levels))})"
        )

    def _check_numbers(self) -> None:
        if np.isnan(self.answers).all():
            raise InputError("the study holds no answers")
        unusable = f"must be finite, and no larger than {LARGEST_MAGNITUDE:g}"
        not_positive = "must be positive on a log scale"
        for faulty, fault in (
            (np.abs(self.answers) > LARGEST_MAGNITUDE, unusable),
            (self.answers < np.fmax.accumulate(self.answers, axis=2), "decrease"),
            ((self.answers <= 0) & self.on_log_scale[:, None], not_positive),
        ):
            for expert, item, _ in np.argwhere(faulty)[:1]:
                numbers = ", ".join(f"{number:.10g}" for number in self.answers[expert, item])
                place = f"expert {self.experts[expert]!r} for item {self.items[item]!r}"
                raise InputError(f"the quantiles of {place} {fault}: {numbers}")
        for faulty, fault in (
            (np.abs(self.truths) > LARGEST_MAGNITUDE, unusable),
            ((self.truths <= 0) & self.on_log_scale, not_positive),
        ):
            for item in np.flatnonzero(faulty)[:1]:
                raise InputError(f"the realisation of item {self.items[item]!r} {fault}: {self.truths[item]:g}")


class Rows(NamedTuple):
    """The answers in a file. `values` has shape (rows, numbers in a row), and `levels` broadcasts to it."""

    experts: Sequence[str]
    items: Sequence[str]
    levels: Floats
    values: Floats
    place: Callable[[int], str]
    log_items: set[str]


def collect(rows: Rows, *, truths: Mapping[str, float], log_items: Iterable[str] = ()) -> Study:
    """The study that a file's rows make up. Experts and items keep the order in which they first appear."""
    if not rows.values.size:
        raise InputError("the study holds no answers")
    (experts, expert_of), (items, item_of) = _codes(rows.experts), _codes(rows.items)
    levels = np.unique(rows.levels)
    shape = len(experts), len(items), len(levels)
    check_size(*shape)
    cells = np.ravel_multi_index(
        (expert_of[:, None], item_of[:, None], levels.searchsorted(rows.levels)), shape
    ).ravel()
    for cell in np.flatnonzero(np.bincount(cells) > 1)[:1]:
        first, second = (np.flatnonzero(cells == cell)[:2] // rows.values.shape[1]).tolist()
        twice = f"expert {rows.experts[first]!r} answers item {rows.items[first]!r} twice"
        raise InputError(f"{twice}: at {rows.place(first)} and at {rows.place(second)}")
    numbers = np.full(shape, np.nan)
    numbers.flat[cells] = np.where(np.isin(rows.values, NO_ANSWER), np.nan, rows.values).ravel()
    logged = {*rows.log_items, *_among(log_items, tuple(items), "a log scale")}
    return Study(numbers, levels=levels, experts=experts, items=items, truths=truths, log_items=logged)


def level_name(level: float) -> str:
    return f"{100 * level:g}%"


def check_size(experts: int, items: int, levels: int) -> None:
    for count, least, most, name in (
        (experts, 2, MOST_EXPERTS, "experts"),
        (items, 1, MOST_ITEMS, "items"),
        (levels, 1, MOST_LEVELS, "quantile levels"),
        (experts * levels, 1, MOST_NUMBERS_PER_ITEM, "numbers for each item (experts × levels)"),
        (experts * items * levels, 1, MOST_NUMBERS, "numbers (experts × items × levels)"),
    ):
        if not least <= count <= most:
            raise InputError(f"a study must have from {least} to {most:,} {name}, not {count:,}")


def _codes(names: Sequence[str]) -> tuple[list[str], Ints]:
    positions = {name: position for position, name in enumerate(dict.fromkeys(names))}
    return list(positions), np.array([positions[name] for name in names])


def _names(names: Iterable[str] | None, kind: str, count: int) -> tuple[str, ...]:
    listed = tuple(f"{kind} {number + 1}" for number in range(count)) if names is None else tuple(map(str, names))
    if len(listed) != count:
        raise InputError(f"the answers are for {count} {kind}s, but {len(listed)} are named")
    name, times = Counter(listed).most_common(1)[0]
    if times > 1:
        raise InputError(f"two {kind}s have the name {name!r}")
    return listed


def _levels(levels: ArrayLike, count: int) -> Floats:
    array = as_floats(levels, "levels")
    if array.shape != (count,):
        raise InputError(f"each answer has {count} quantiles, but the levels are {array.tolist()}")
    if not (np.diff(array, prepend=0, append=1) > 0).all():
        raise InputError(f"levels must increase, and lie strictly between 0 and 1, but they are {array.tolist()}")
    return array


def _truths(truths: Mapping[str, float] | ArrayLike | None, items: tuple[str, ...]) -> Floats:
    if truths is None:
        return np.full(len(items), np.nan)
    # A pandas Series is no Mapping, but it too is keyed by item.
    if hasattr(truths, "items"):
        by_item = {str(item): truth for item, truth in truths.items()}
        _among(by_item, items, "a realisation")
        truths = [by_item.get(item, np.nan) for item in items]
    array = as_floats(truths, "truths")
    if array.shape != (len(items),):
        raise InputError(f"truths must hold one number for each of the {len(items)} items, not shape {array.shape}")
    return array


def _among(names: Iterable[str], items: tuple[str, ...], what: str) -> tuple[str, ...]:
    """`names` in the order of `items`, which must hold them all."""
    chosen = {names} if isinstance(names, str) else set(map(str, names))
    if unknown := chosen.difference(items):
        raise InputError(f"there is {what} for the unknown item {min(unknown)!r}: no expert was asked about it")
    return tuple(item for item in items if item in chosen)
