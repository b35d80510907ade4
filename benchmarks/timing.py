"""Timing and tables for the benchmarks."""

import subprocess
import sys
import time
from typing import NamedTuple

# A child inherits its parent's peak memory, so a small process in between starts it and reports.
REPORTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measured(command, **options):
    """The wall time, peak memory and output of a process."""
    done = subprocess.run([sys.executable, "-S", "-c", REPORTER, *command], capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, report = done.stdout.rstrip().rpartition("\n")
    elapsed, peak = map(float, report.split())
    return Run(elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10), output)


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
