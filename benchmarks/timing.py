"""Timing and tables for the benchmarks."""

import time


def timed(work, repeats=3, budget=3.0):
    """The least wall time of up to `repeats` calls, stopping early after `budget` seconds, and the last result."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def seconds(value):
    return f"{value * 1e3:.3g} ms" if value < 0.1 else f"{value:.3g} s"


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
