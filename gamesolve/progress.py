"""The progress line that long work writes to standard error."""

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 2.0


def progress_bar(description: str, *, show: bool | None, total: float | None = None) -> "tqdm[NoReturn]":
    """A bar that appears once the work has taken a while. `show=None` shows it on a terminal only."""
    from tqdm import tqdm

    return tqdm(
        desc=description,
        total=total,
        disable=None if show is None else not show,
        delay=QUIET_SECONDS,
        mininterval=0.5,
        miniters=0,
        leave=False,
        bar_format=None if total else "{desc} [{elapsed}{postfix}]",
    )
