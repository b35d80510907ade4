"""The file behind --plot."""

from collections.abc import Iterable
from typing import Any

from gamesolve.errors import InputError
from gamesolve.files import PathLike, replacing


def save_figure(figure: Any, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    with replacing(path, inputs=inputs) as scratch:
        if scratch.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
            raise InputError(f"cannot write {path}: its name must end in .png, .pdf or .svg")
        figure.savefig(scratch, dpi=200)
