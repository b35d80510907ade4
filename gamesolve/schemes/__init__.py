"""Aggregation schemes: functions f(x1, ..., xn) of the experts' forecasts, vectorised and defined on [0, 1]^n."""

from gamesolve.schemes.named import (
    adaptive_log_odds,
    average_prior,
    by_name,
    constant,
    known_prior,
    log_odds,
    mean,
    most_extreme,
    precision,
    shrunk_prior,
)
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.schemes.solved import SolvedScheme

__all__ = [
    "SmoothScheme",
    "SolvedScheme",
    "adaptive_log_odds",
    "average_prior",
    "by_name",
    "constant",
    "known_prior",
    "log_odds",
    "mean",
    "most_extreme",
    "precision",
    "shrunk_prior",
]
