"""Proper losses, each given by its entropy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError

Curve = Callable[[Floats], Floats]

_PROBE = np.linspace(0, 1, 257)
_TINY = 1e-300


@dataclass(frozen=True)
class Loss:
    """A proper loss, from its entropy H: the expected loss of forecasting p when p is true.

    Forecasting f costs H(f) − f·H′(f) if the event fails, and H(f) + (1 − f)·H′(f) if it happens.
    `entropy` is vectorised, strictly concave and finite on [0, 1]. Without `slope`, H′ is found numerically.
    """

    entropy: Curve = field(repr=False)
    slope: Curve | None = field(default=None, repr=False)
    name: str = "custom"

    def check(self) -> None:
        """Raise unless the entropy defines a strictly proper loss."""
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(self.entropy(_PROBE), dtype=np.float64)
        except Exception as error:
            raise InputError(f"the entropy must take an array of probabilities; it raised {error!r}") from error
        if values.shape != _PROBE.shape:
            raise InputError(f"the entropy must return one number for each probability, not shape {values.shape}")
        if not np.isfinite(values).all():
            place = _PROBE[~np.isfinite(values)][0]
            raise InputError(f"the entropy is not finite at {place:g}; for p·log p, use scipy.special.xlogy")
        if (bends := np.diff(values, 2)).max() >= 0:
            raise InputError(f"the entropy must be strictly concave, and is not near {_PROBE[bends.argmax() + 1]:.3g}")

    def penalties(self, forecast: Floats) -> tuple[Floats, Floats]:
        """The loss if the event fails, and the loss if it happens. Either may be infinite."""
        height, slope = self.entropy(forecast), self.derivative(forecast)
        return height - weighted(forecast, slope), height + weighted(1 - forecast, slope)

    def finite_penalties(self, forecast: Floats) -> tuple[Floats, Floats]:
        """The two penalties, with a huge number in place of infinity."""
        fails, happens = self.penalties(forecast)
        return np.minimum(fails, 1e4 * self.scale), np.minimum(happens, 1e4 * self.scale)

    def expected(self, truth: Floats, forecast: Floats) -> Floats:
        """The expected loss of `forecast` when the event has probability `truth`."""
        return self.entropy(forecast) + weighted(truth - forecast, self.derivative(forecast))

    def derivative(self, forecast: Floats) -> Floats:
        if self.slope is not None:
            return self.slope(forecast)
        point = np.clip(forecast, 1e-8, 1 - 1e-8)
        step = np.minimum(point, 1 - point) / 256
        near, far = (self.entropy(point + k * step) - self.entropy(point - k * step) for k in (1, 2))
        return (8 * near - far) / (12 * step)

    @cached_property
    def scale(self) -> float:
        """The regret of forecasting 1/2 against someone who knows a fair coin's outcome: 1/4 for Brier."""
        ends_and_middle = self.entropy(np.array([0.0, 0.5, 1.0]))
        return float(ends_and_middle @ np.array([-0.5, 1.0, -0.5]))

    @cached_property
    def symmetric(self) -> bool:
        """Whether the loss treats the event and its complement alike."""
        return bool(np.abs(self.entropy(_PROBE) - self.entropy(1 - _PROBE)).max() <= 1e-14 * self.scale)

    @cached_property
    def convex(self) -> bool:
        """Whether both penalties are convex in the forecast."""
        return bool(np.diff(self.penalties(_PROBE[1:-1]), 2).min() >= -1e-9 * self.scale)


def weighted(weight: Floats, value: Floats) -> Floats:
    """weight·value, where a weight of zero cancels an infinite value."""
    return weight * np.where(weight == 0, 0.0, value)


def _log_entropy(p: Floats) -> Floats:
    return -p * np.log(p + _TINY) - (1 - p) * np.log((1 - p) + _TINY)


def _log_slope(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log1p(-p) - np.log(p)


def _brier_entropy(p: Floats) -> Floats:
    return p * (1 - p)


def _brier_slope(p: Floats) -> Floats:
    return 1 - 2 * p


def _spherical_entropy(p: Floats) -> Floats:
    return 1 - np.sqrt(p * p + (1 - p) * (1 - p))


def _spherical_slope(p: Floats) -> Floats:
    return (1 - 2 * p) / (1 - _spherical_entropy(p))


BRIER = Loss(_brier_entropy, _brier_slope, "brier")
LOG = Loss(_log_entropy, _log_slope, "log")
SPHERICAL = Loss(_spherical_entropy, _spherical_slope, "spherical")
LOSSES = {loss.name: loss for loss in (BRIER, LOG, SPHERICAL)}


def as_loss(loss: str | Loss | Curve) -> Loss:
    """A loss from its name or its entropy function."""
    if isinstance(loss, str) and loss.lower() in LOSSES:
        return LOSSES[loss.lower()]
    if isinstance(loss, str) or not (isinstance(loss, Loss) or callable(loss)):
        raise InputError(f"unknown loss {loss!r}; choose from {', '.join(LOSSES)}, or give an entropy function")
    custom = loss if isinstance(loss, Loss) else Loss(loss)
    custom.check()
    return custom
