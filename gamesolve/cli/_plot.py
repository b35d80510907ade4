"""The file behind --plot."""

from collections.abc import Iterable
from typing import Any

from gamesolve.files import PathLike, replacing
from gamesolve.plots.style import check_file


def save_figure(figure: Any, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    check_file(path)
    with replacing(path, inputs=inputs) as scratch:
        figure.savefig(scratch, dpi=200)
