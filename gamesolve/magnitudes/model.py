"""The model of Merkle and Steyvers (2011): equations 1 to 5 on standardised answers, and its two intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gamesolve.arrays import Bools, Floats, frozen
from gamesolve.errors import InputError
from gamesolve.magnitudes.priors import PUBLISHED, REPAIRED
from gamesolve.magnitudes.scale import OVERSHOOT, Scale, extremes, intrinsic_range, positive, skewed
from gamesolve.magnitudes.study import Study

if TYPE_CHECKING:
    from gamesolve.magnitudes._sampler import State
    from gamesolve.magnitudes.chains import Run

_PREDICTIVE_DRAWS = 40_000
_OF_EXPERTS = ("bias", "expertise", "noise")
_OF_ITEMS = ("centre", "spread")


@dataclass(frozen=True, repr=False, eq=False)
class Posterior:
    """The fitted model. Parameters are in standard deviations of an item's answers, as `scale` defines them.

    `draws` maps `centre` (μ) and `spread` (σ) to arrays of shape (chains, draws, items); `bias` (α), `expertise` (D)
    and `noise` (γ) to (chains, draws, experts); and `mean_bias` and `bias_deviation` to (chains, draws).
    `summary` has a row for each parameter and name, with its median, 90% interval, R-hat and effective sample size.
    """

    draws: Mapping[str, Floats]
    summary: pd.DataFrame
    scale: Scale
    sweeps: int

    @property
    def experts(self) -> pd.DataFrame:
        """Each expert's bias, expertise and noise: the median, and the ends of a 90% interval."""
        parts = [self.summary.xs(name)[["median", "low", "high"]] for name in _OF_EXPERTS]
        columns = [name + suffix for name in _OF_EXPERTS for suffix in ("", "_low", "_high")]
        return pd.DataFrame(np.hstack(parts), parts[0].index.rename("expert"), columns)

    @property
    def r_hat(self) -> float:
        """The largest R-hat of any parameter."""
        return float(self.summary["r_hat"].max())

    @property
    def effective_size(self) -> float:
        """The least effective sample size of any parameter."""
        return float(self.summary["effective_size"].min())

    def __repr__(self) -> str:
        chains, draws = self.draws["mean_bias"].shape
        return f"Posterior({chains} chains of {draws} draws, R-hat {self.r_hat:.3f}, ESS {self.effective_size:.0f})"


def fit(study: Study, *, published: bool, seed: int, progress: bool | None) -> tuple[Floats, Posterior]:
    """The aggregated quantiles and the posterior, with μⱼ fixed at each truth that the study holds."""
    from gamesolve.magnitudes.chains import converge

    scale = Scale.standardising(study, positive(study) if published else skewed(study))
    answers, truths = scale.forward(study.answers), scale.forward(study.truths[:, None])[:, 0]
    # Items whose answers are all one number, and experts with no other answers, tell the model nothing.
    items, experts = ~np.isnan(scale.deviation), np.isfinite(answers).sum(axis=(1, 2)) > 0
    if experts.sum() < 2:
        raise InputError("the model needs answers that are not all the same number, from at least two experts")
    priors = PUBLISHED if published else REPAIRED
    run = converge(answers[experts][:, items], study.levels, truths[items], priors, seed=seed, progress=progress)
    if published:
        centre, spread = run.draws.centre.mean(axis=(0, 1)), np.exp(run.draws.log_spread).mean(axis=(0, 1))
        standard = centre + ndtri(study.levels)[:, None] * spread
    else:
        standard = _predictive(run.draws, study.levels, np.random.default_rng(seed))
    quantiles = np.where(items[:, None], scale.back(_scatter(standard, items).T), extremes(study.answers)[0][:, None])
    return (quantiles if published else _confine(quantiles, study)), _posterior(run, study, scale, experts, items)


def _predictive(draws: "State", levels: Floats, rng: np.random.Generator) -> Floats:
    """The quantiles, shape (levels, items), of N(μⱼ + αᵢ, σⱼ²/Dᵢ + γᵢ²) for a random expert and posterior draw."""
    chains, length, experts = draws.bias.shape
    # Experts, draws and normal scores are each covered evenly, which leaves less Monte Carlo error.
    turn = np.arange(_PREDICTIVE_DRAWS)
    chain, draw = np.divmod(turn * chains * length // len(turn), length)
    picked = chain, draw, turn % experts
    scores = rng.permutation(ndtri((turn + 0.5) / len(turn)))
    bias, noise = draws.bias[picked], np.exp(-2 * draws.log_sharpness[picked])
    widening = np.exp(2 * draws.log_widening[picked])
    quantiles = []
    for centre, log_spread in zip(draws.centre.T, draws.log_spread.T, strict=True):
        deviation = np.sqrt(np.exp(2 * log_spread)[draw, chain] * widening + noise)
        quantiles.append(np.quantile(np.sort(centre[draw, chain] + bias + scores * deviation), levels))
    return np.array(quantiles).T


def _confine(quantiles: Floats, study: Study) -> Floats:
    """Hold quantiles to Cooke's intrinsic range: a log-normal tail can reach far past every expert's answer."""
    scale = Scale.declared(study)
    bounds = scale.back(intrinsic_range(scale.forward(study.answers), scale.forward(study.truths[:, None])[:, 0]))
    # An amount that nobody thinks negative stays so: it also keeps above the lower end of the range of its logarithms.
    low, high = intrinsic_range(study.answers, study.truths, overshoot=0).T
    with np.errstate(all="ignore"):
        floor = np.where(low >= 0, low * (low / high) ** OVERSHOOT, np.nan)
    return np.clip(quantiles, np.fmax(bounds[:, 0], floor)[:, None], bounds[:, 1:])


def _posterior(run: "Run", study: Study, scale: Scale, experts: Bools, items: Bools) -> Posterior:
    def by_name(state: "State") -> dict[str, Floats]:
        parts = zip(_OF_ITEMS + _OF_EXPERTS, state, [items] * 2 + [experts] * 3, strict=False)
        population = {"mean_bias": state.population[..., 0], "bias_deviation": state.population[..., 1]}
        return {name: _scatter(part, present) for name, part, present in parts} | population

    draws, r_hat, size = by_name(run.draws), by_name(run.r_hat), by_name(run.effective_size)
    # The sampler keeps logarithms. Diagnostics that work on ranks carry over.
    for name, power in {"spread": 1, "expertise": -2, "noise": -1, "bias_deviation": 1}.items():
        draws[name] = np.exp(power * draws[name])
    labels = dict.fromkeys(_OF_ITEMS, study.items) | dict.fromkeys(_OF_EXPERTS, study.experts)
    index = [(name, label) for name in draws for label in labels.get(name, ("",))]
    rows = [
        np.column_stack([*np.quantile(draws[name], [0.5, 0.05, 0.95], axis=(0, 1)), r_hat[name], size[name]])
        for name in draws
    ]
    summary = pd.DataFrame(
        np.vstack(rows),
        pd.MultiIndex.from_tuples(index, names=["parameter", "name"]),
        ["median", "low", "high", "r_hat", "effective_size"],
    )
    return Posterior(MappingProxyType({name: frozen(part) for name, part in draws.items()}), summary, scale, run.sweeps)


def _scatter(part: Floats, present: Bools) -> Floats:
    """Widen the last axis to all experts or items, with NaN for those that were left out."""
    whole = np.full((*part.shape[:-1], len(present)), np.nan)
    whole[..., present] = part
    return whole
