"""Timing whole processes, and printing tables."""

import math
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Command = Sequence[str]

TOAD = os.environ.get("TOAD", "target/release/toad")
FIRST_RELEASE = os.environ.get("FIRST_RELEASE", "target/peers/first/target/release/toad")
TIME_LIMIT = 60
MOST_RUNS = 7
SECONDS_PER_COMMAND = 2


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    output: str


def run(command: Command) -> Run:
    """One run. A failure, or a run past the time limit, raises CalledProcessError."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        # Waiting with a timeout would poll, which adds up to a millisecond to a short run.
        watchdog = threading.Timer(TIME_LIMIT, process.kill)
        watchdog.start()
        output, _ = process.communicate()
        seconds = time.perf_counter() - start
        watchdog.cancel()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    return Run(seconds, output)


def runs(command: Command) -> list[Run]:
    """Several runs, the fastest first. A slow command gets fewer."""
    done: list[Run] = []
    while len(done) < MOST_RUNS and sum(one.seconds for one in done) < SECONDS_PER_COMMAND:
        done.append(run(command))
    return sorted(done)


def best(command: Command) -> Run:
    return runs(command)[0]


def sim(source: str, trials: int, threads: int) -> Command:
    return [TOAD, "sim", source, f"-n={trials}", f"--threads={threads}", "--seed=1", "--json"]


def peak_memory(command: Command) -> str:
    """The largest resident size. GNU time measures it, since Python's own would count."""
    timer = shutil.which("gtime") or shutil.which("time")
    if timer is None:
        return "needs GNU time"
    report = subprocess.run(
        [timer, "-f", "%M", *command], capture_output=True, text=True, check=True
    )
    return f"{int(report.stderr.split()[-1]) * 1024 / 1e6:.0f} MB"


def check(what: str, found: float, expected: float, tolerance: float) -> None:
    if not abs(found - expected) <= tolerance:
        sys.exit(f"{what} gave {found}, not {expected}")


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def ratio(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}×"


def geomean(values: Iterable[float | None]) -> float | None:
    logs = [math.log(value) for value in values if value is not None]
    return math.exp(sum(logs) / len(logs)) if logs else None


def start_table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
