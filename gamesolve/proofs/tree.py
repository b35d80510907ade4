"""Grow the tree of regions until each leaf is proved, and keep a checkpoint of it."""

from __future__ import annotations

import hashlib
import heapq
import time
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError, TimeLimitError
from gamesolve.files import Document, PathLike, read_document, write_document
from gamesolve.model.structure import Structure
from gamesolve.progress import progress_bar
from gamesolve.proofs.attempt import ROUNDING, Attempt, attempt
from gamesolve.proofs.document import MAX_BYTES, VERSION, Leaf, Split, StatedGame, StatedScheme, UpperProof
from gamesolve.proofs.errors import FalseBoundError, ProofError
from gamesolve.proofs.inequalities import Region, cases
from gamesolve.proofs.scheme import Formula
from gamesolve.proofs.workers import CORES, Deadline

CHECKPOINT_FORMAT = "gamesolve-checkpoint"
_CHECKPOINT_SECONDS = 10.0


class Checkpoint(Document):
    """The steps found so far, by path: the case's number, a colon, and 0 or 1 for each split on the way."""

    claim: str
    steps: dict[str, Split | Leaf]


class _Task(NamedTuple):
    urgency: tuple[bool, int]  # new work before old, and the deepest first, which reaches any obstacle soon
    path: str
    region: Region
    hints: Floats


class Tree:
    def __init__(self, game: StatedGame, scheme: StatedScheme, bound: float, checkpoint: PathLike | None) -> None:
        self.scheme, self.bound, self.checkpoint = scheme, bound, checkpoint
        self.cases = cases(game, Formula(scheme))
        self.claim = hashlib.sha256(msgspec.json.encode((game, scheme, bound))).hexdigest()
        self.steps: dict[str, Split | Leaf] = {}
        if checkpoint is not None and Path(checkpoint).exists():
            saved = read_document(checkpoint, Checkpoint, kind=CHECKPOINT_FORMAT, version=VERSION, limit=MAX_BYTES)
            if saved.claim != self.claim:
                raise InputError(f"{checkpoint} holds an unfinished proof of another claim; remove it, or name another")
            self.steps = saved.steps
        self.proved: dict[str, Split | Leaf] = {}
        self.share = 0.0
        self._queue: list[_Task] = []
        for number, case in enumerate(self.cases):
            self._push(f"{number}:", case.root, np.empty(0))

    def grow(self, pool: Executor, deadline: Deadline, progress: bool | None) -> UpperProof:
        try:
            self._save()
            self._work(pool, deadline, progress)
        except ProofError:  # there is nothing to resume
            if self.checkpoint is not None:
                Path(self.checkpoint).unlink(missing_ok=True)
            raise
        except TimeLimitError as error:
            self._save()
            state = (
                f"with {self.share:.1%} of the family proved, so the bound {self.bound!r} is neither proved nor refuted"
            )
            advice = "pass a checkpoint to keep the work" if self.checkpoint is None else "run it again to resume"
            raise TimeLimitError(f"{error} {state}; {advice}") from None
        except BaseException:
            self._save()
            raise
        self._save()
        ordered = sorted(self.proved)  # a path sorts before its parts, and its lower part before its upper
        steps = [[self.proved[path] for path in ordered if path.startswith(f"{k}:")] for k in range(len(self.cases))]
        return UpperProof(self.bound, self.scheme, steps)

    def _work(self, pool: Executor, deadline: Deadline, progress: bool | None) -> None:
        active: dict[Future[Attempt], _Task] = {}
        room, saved = 2 * CORES if isinstance(pool, ThreadPoolExecutor) else max(2 * CORES, 256), time.monotonic()
        try:
            with progress_bar("proving", show=progress, total=100) as bar:
                bar.bar_format = "{l_bar}{bar}| [{elapsed}{postfix}]"
                while self._queue or active:
                    deadline.check()
                    while self._queue and len(active) < room:
                        task = heapq.heappop(self._queue)
                        case, known = self.cases[int(task.path.partition(":")[0])], self.steps.get(task.path)
                        active[pool.submit(attempt, case, self.bound, task.region, task.hints, known, deadline)] = task
                    for future in wait(active, deadline.left, FIRST_COMPLETED).done:
                        self._take(active.pop(future), future.result())
                    bar.set_postfix_str(f"{len(self._queue) + len(active)} regions open", refresh=False)
                    bar.update(100 * min(self.share, 1) - bar.n)
                    if time.monotonic() > saved + _CHECKPOINT_SECONDS:
                        self._save()
                        saved = time.monotonic()
        finally:
            for future in active:
                future.cancel()

    def _push(self, path: str, region: Region, hints: Floats) -> None:
        known, case = self.steps.get(path), self.cases[int(path.partition(":")[0])]
        if isinstance(known, Split) and case.allows(region, known):
            self._take(_Task((False, 0), path, region, hints), Attempt(known))
        else:
            heapq.heappush(self._queue, _Task((known is not None, -len(path)), path, region, hints))

    def _take(self, task: _Task, found: Attempt) -> None:
        if found.worst is not None and found.worst.regret > self.bound + ROUNDING:
            structure, regret = Structure.each(found.worst.atoms)[0], found.worst.regret
            message = f"the bound {self.bound!r} is false: the regret is {regret!r} in {structure!r}"
            raise FalseBoundError(message, structure, regret)
        if found.step is None:
            raise ProofError(f"the bound {self.bound!r} is neither proved nor refuted: {found.obstacle}")
        self.steps[task.path] = self.proved[task.path] = found.step
        if isinstance(found.step, Leaf):
            self.share += 0.5 ** len(task.path.partition(":")[2]) / len(self.cases)
        else:
            for side, half in enumerate(task.region.halves(found.step.axis, found.step.at)):
                self._push(f"{task.path}{side}", half, found.hints)

    def _save(self) -> None:
        if self.checkpoint is not None:
            write_document(self.checkpoint, Checkpoint(CHECKPOINT_FORMAT, VERSION, self.claim, self.steps))
