"""The priors of equation 5, as published and as repaired."""

from typing import NamedTuple

CENTRE_VARIANCE = 1.5
LARGEST_VARIANCE = 1000.0


class Priors(NamedTuple):
    """σ² is Gamma(shape, rate). γ² and φ are inverse Gamma(shape, scale), cut off at `LARGEST_VARIANCE`.

    An inverse Gamma with shape −1 and scale 0 is uniform. A variance of 0 fixes the mean bias at 0.
    """

    spread_shape: float
    spread_rate: float
    noise_shape: float
    noise_scale: float
    bias_shape: float
    bias_scale: float
    mean_bias_variance: float


PUBLISHED = Priors(0.001, 0.001, -1.0, 0.0, -1.0, 0.0, 4.0)
# σ is half-normal(1). The prior on γ² vanishes at 0, where symmetric answers have an unbounded likelihood.
REPAIRED = Priors(0.5, 0.5, 1.0, 0.05, 1.0, 0.05, 0.0)
