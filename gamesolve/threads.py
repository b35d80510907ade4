"""Hold the BLAS to one thread. NumPy and SciPy each bring a pool, and on short calls the two fight for the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_holder = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    # The limit is global, so only the first of nested or concurrent callers sets and restores it.
    if not _holder.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _holder.release()
