"""Structures as trees of priors and posteriors, as in the paper's Figures 1 to 5."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gamesolve.arrays import Floats, as_count
from gamesolve.model.mixture import Mixture
from gamesolve.model.structure import Structure
from gamesolve.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = (4.4, 2.8)
_MOST_EXPERTS = 6
_LEAST_SHOWN = 1e-3
_LEAST_LABELLED = 0.01
_MOST_LABELS = 8
_LETTER = 0.031  # the width of a letter, on the scale of probabilities


@dataclass(frozen=True)
class _Stage:
    """Branches from one row of the picture to another. `chances` are unconditional."""

    start: int
    end: int
    parents: Floats
    children: Floats
    chances: Floats


def plot_tree(structure: Structure, *, title: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """The prior, and the forecasts into which it splits. Branches carry their probability given their parent.

    If each expert knows all that the one before knows, the tree runs through them in that order. Otherwise each
    expert's forecasts branch from the prior, which does not show how the experts are related.
    """
    rows, stages = _layout(structure)
    ax = style.axes(ax, (SIZE[0], SIZE[1] * max(len(rows) + 1, 4) / 4))
    for number, stage in enumerate(stages):
        colour = style.COLOURS[number]
        _branches(ax, stage, colour)
        forecasts, member = np.unique(stage.children, return_inverse=True)
        inner = any(other.start == stage.end for other in stages)
        side = 0 if inner else np.sign(stage.end - stage.start)
        _nodes(ax, stage.end, forecasts, np.bincount(member, stage.chances).astype(np.float64), colour, side)
    for row in (row for row, name in enumerate(rows) if name == "Prior"):
        _nodes(ax, row, np.array([structure.prior]), np.ones(1), "black", 0)
    ax.set(xlim=(-0.08, 1.08), ylim=(len(rows) - 0.55, -0.45), xticks=np.linspace(0, 1, 6))
    ax.set_yticks(range(len(rows)), rows)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color="0.92")
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_bounds(0, 1)
    return style.finish(ax, "Prior and forecasts" if title is None else title, "Probability of the event", "")


def plot_trees(
    mixture: Mixture | Mapping[str, Structure], *, most: int = 6, ax: "Sequence[Axes] | None" = None
) -> "list[Axes]":
    """A tree for each of a mixture's heaviest structures, up to the order of the experts, or for each titled one."""
    most = as_count(most, "most", 1, 24)
    titled = (heaviest(mixture) if isinstance(mixture, Mixture) else list(mixture.items()))[:most]
    height = max((len(_layout(own)[0]) + 1 for _, own in titled), default=0)
    count = as_count(len(titled), "the number of structures", 1, most)
    axes = style.panels(ax, count, 2 if count == 4 else 3, (SIZE[0], SIZE[1] * max(height, 4) / 4))
    return [plot_tree(own, title=title, ax=panel) for (title, own), panel in zip(titled, axes, strict=True)]


def heaviest(mixture: Mixture) -> list[tuple[str, Structure]]:
    """A title and a structure for each that has a visible weight, the heaviest first."""
    merged = mixture.representatives()
    order = np.argsort(-merged.weights.round(9), kind="stable")
    return [
        (f"Structure {place} of {len(merged)}: weight {merged.weights[index]:.3g}", merged.structures[index])
        for place, index in enumerate(order, 1)
        if place == 1 or merged.weights[index] >= _LEAST_SHOWN
    ]


def _layout(structure: Structure) -> tuple[list[str], list[_Stage]]:
    """The names of the rows, from the top, and the stages between them."""

    def stage(start: int, end: int, parents: Floats | float, children: Floats, chances: Floats) -> _Stage:
        ends = np.column_stack(np.broadcast_arrays(parents, children)).round(5)
        branches, member = np.unique(ends, axis=0, return_inverse=True)
        return _Stage(start, end, *branches.T, np.bincount(member.ravel(), chances).astype(np.float64))  # type: ignore[call-arg]

    prior, experts = structure.prior, range(min(structure.experts, _MOST_EXPERTS))
    if structure.unordered or structure.experts == 1:
        name = "Expert 1" if structure.experts == 1 else f"Each of {structure.experts}\nexperts"
        return ["Prior", name], [stage(0, 1, prior, *structure.marginal(0))]
    if order := _chain(structure):
        levels = [np.full(len(structure.forecasts), prior), *structure.forecasts.T[order]]
        stages = [stage(row, row + 1, levels[row], levels[row + 1], structure.probabilities) for row in experts]
        return ["Prior", *(f"Expert {order[row] + 1}" for row in experts)], stages
    # Two experts share a prior: one branches up from it, and one down.
    rows, stages = [], []
    for expert in experts:
        rows += [f"Expert {expert + 1}"] if expert % 2 else [f"Expert {expert + 1}", "Prior"]
        root = 3 * (expert // 2) + 1
        stages.append(stage(root, root + (1 if expert % 2 else -1), prior, *structure.marginal(expert)))
    return rows, stages


def _chain(structure: Structure) -> list[int]:
    """The experts from least to most informed, if their forecasts form a martingale that ends in the posterior."""
    chances, truth = structure.probabilities, structure.posteriors
    order = np.argsort(chances @ structure.forecasts**2, kind="stable")
    said = structure.forecasts[:, order]
    for known in range(1, structure.experts + 1):
        _, path = np.unique(said[:, :known].round(9), axis=0, return_inverse=True)
        if np.abs(np.bincount(path.ravel(), chances * (truth - said[:, known - 1]))).max() > 1e-8:
            return []
    return order.tolist() if chances @ np.abs(truth - said[:, -1]) <= 1e-8 else []


def _branches(ax: "Axes", stage: _Stage, colour: str) -> None:
    _, family = np.unique(stage.parents, return_inverse=True)
    shares = stage.chances / np.bincount(family, stage.chances)[family]
    taken: list[tuple[float, float]] = []
    for index in np.argsort(-stage.chances)[: (stage.chances >= _LEAST_SHOWN).sum()]:
        parent, child, chance = stage.parents[index], stage.children[index], stage.chances[index]
        ax.plot([parent, child], [stage.start, stage.end], color=colour, linewidth=0.4 + 2.6 * chance, alpha=0.75)
        # Branches cross at their middles, so those of several parents are labelled sooner.
        for along in (0.5, 0.75) if family.max() == 0 else (0.36, 0.68):
            place = parent + along * (child - parent)
            free = all(abs(place - other) > 5 * _LETTER or along != height for other, height in taken)
            if free and chance >= _LEAST_LABELLED and len(taken) < _MOST_LABELS:
                taken.append((place, along))
                box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "edgecolor": "none"}
                height, share = stage.start + along * (stage.end - stage.start), f"{100 * shares[index]:.3g}%"
                ax.text(place, height, share, size=style.SMALL - 1, ha="center", va="center", bbox=box)
                break


def _nodes(ax: "Axes", row: int, values: Floats, chances: Floats, colour: str, side: int) -> None:
    """Dots with their values: below them if `side` is 1, above if it is −1, and beside them if it is 0."""
    shown = np.argsort(-chances)[: (chances >= _LEAST_SHOWN).sum()]
    ax.scatter(values[shown], np.full(len(shown), row), s=10 + 40 * chances[shown], color=colour, zorder=3)
    taken: list[tuple[float, float]] = []
    for value in values[shown]:
        label, left = f"{round(value, 3):g}", 0.15 < value < 0.5 or value > 0.88
        reach = _LETTER * len(label) / 2
        middle = value if side else value + (reach + _LETTER) * (-1 if left else 1)
        if all(abs(middle - other) > reach + width for other, width in taken):
            taken.append((middle, reach))
            ax.annotate(
                label,
                (value, row),
                (0, -11 * side) if side else (-9 if left else 8, 0),
                textcoords="offset points",
                ha="center" if side else "right" if left else "left",
                va="center",
                size=style.SMALL,
                color=colour,
                weight="bold",
                path_effects=style.halo(),
            )
