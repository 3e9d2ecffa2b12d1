"""Times toad beside its peers, checks every answer, and prints Markdown. See benches/run."""

import json
import math
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import time
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path

from editor import editor
from fights import DUEL, fights
from growth import report_all
from measure import (
    FIRST_RELEASE,
    TIME_LIMIT,
    TOAD,
    Command,
    best,
    check,
    duration,
    geomean,
    peak_memory,
    ratio,
    row,
    run,
    runs,
    sim,
    start_table,
)
from questions import chains, plain
from tools import tools

HERE = Path(__file__).resolve().parent

# Each workload's answer and tolerance. The duels are sampled.
INTERPRETER_ANSWERS = {"fib": (832040, 0.0), "loop": (991448, 0.0), "duels": (0.6891, 0.007)}
SAMPLED = {"4d6kh3": 6_000_000, "check(56).effect": 2_000_000, DUEL: 50_000}


def odds() -> None:
    start_table(
        "Exact odds",
        *(
            "Workload",
            "toad",
            "Memory",
            "Icepool, tuned",
            "Its compute alone",
            "Icepool, plain",
            "Probl",
            "First release",
        ),
        *("toad `--fractions`", "Icepool, tuned, to that"),
    )
    answers: dict[str, float] = json.loads((HERE / "odds/answers.json").read_text())
    table = [odds_row(name, answer) for name, answer in answers.items()]
    means = [ratio(geomean(column)) for column in zip(*table, strict=True)]
    row("Geometric mean", "", "", *means[:-1], "", means[-1])


def odds_row(name: str, answer: float) -> list[float | None]:
    script = HERE / f"odds/{name}.toad"
    command = [TOAD, "run", str(script), "--json"]
    ours = best(command)
    check(script.name, json.loads(ours.output)["value"], answer, 1e-9)

    icepool = [sys.executable, str(HERE / "odds/peer_icepool.py"), name]
    tuned, direct = runs(icepool), best([*icepool, "--plain"])
    for theirs in (tuned[0], direct):
        check(f"Icepool's {name}", json.loads(theirs.output)["answer"], answer, 1e-9)
    compute = min(json.loads(one.output)["seconds"] for one in tuned)

    earlier = best([FIRST_RELEASE, *command[1:]]).seconds
    peers = [tuned[0].seconds, compute, direct.seconds, probl_seconds(name, answer), earlier]
    ratios = [seconds / ours.seconds if seconds else None for seconds in peers]
    fractions = fraction_seconds(script, answer)
    ratios.append(tuned[0].seconds / fractions if fractions else None)
    cells = [ratio(value) for value in ratios]
    cells.insert(-1, duration(fractions) if fractions else f"none in {TIME_LIMIT} s")
    row(f"`{name}`", duration(ours.seconds), peak_memory(command), *cells)
    return ratios


def probl_seconds(name: str, answer: float) -> float | None:
    """There is a model for each workload that Probl finishes."""
    model = HERE / f"odds/{name}.probl"
    if not model.exists() or not shutil.which("probl"):
        return None
    theirs = best(["probl", "run", str(model)])
    percent = re.search(r"([\d.]+)%", theirs.output)
    check(model.name, float(percent[1]) / 100 if percent else math.nan, answer, 1e-4)
    return theirs.seconds


def fraction_seconds(script: Path, answer: float) -> float | None:
    """Asks `toad odds --fractions` the question on the script's last line."""
    *rules, last = script.read_text().splitlines()
    question = re.fullmatch(r"(chance|odds)\((.*)\)(?: / 100|\.mean)", last)
    if question is None:
        sys.exit(f"{script.name} must end in `chance(…) / 100` or `odds(…).mean`")
    try:
        ours = best([TOAD, "odds", "\n".join([*rules, question[2]]), "--fractions", "--json"])
    except subprocess.CalledProcessError:
        return None
    outcomes = json.loads(ours.output)["outcomes"]
    mean = sum(outcome["value"] * Fraction(outcome["fraction"]) for outcome in outcomes)
    check(f"{script.name} in fractions", float(mean), answer, 1e-9)
    return ours.seconds


def interpreter() -> None:
    peers = {"py": sys.executable, "lua": shutil.which("lua5.4"), "rhai": shutil.which("rhai-run")}
    start_table("Interpreter", "Workload", "toad", "Memory", "CPython", "Lua", "Rhai")
    table = []
    for name, answer in INTERPRETER_ANSWERS.items():
        command = [TOAD, "run", str(HERE / f"interp/{name}.toad"), "--seed", "1"]
        ours = checked_seconds(command, answer)
        ratios = [
            checked_seconds([peer, str(HERE / f"interp/{name}.{suffix}")], answer) / ours
            if peer
            else None
            for suffix, peer in peers.items()
        ]
        row(f"`{name}`", duration(ours), peak_memory(command), *map(ratio, ratios))
        table.append(ratios)
    row("Geometric mean", "", "", *(ratio(geomean(column)) for column in zip(*table, strict=True)))


def checked_seconds(command: Command, answer: tuple[float, float]) -> float:
    result = best(command)
    check(" ".join(command), float(result.output), *answer)
    return result.seconds


def sampling() -> None:
    start_table("Sampling", "Source", "Trials", "Trials a second, 1 core", "2 cores to 1", "Memory")
    for source, trials in SAMPLED.items():
        sampling_row(source, trials)


def sampling_row(source: str, trials: int) -> None:
    # A shared machine's speed drifts, so each ratio comes from two runs back to back.
    pairs = [[run(sim(source, trials, threads)) for threads in (1, 2)] for _ in range(7)]
    if any(one.output != two.output for one, two in pairs):
        sys.exit(f"{source} gave different results on one thread and on two")
    seconds = statistics.median(one.seconds for one, _ in pairs)
    gain = statistics.median(one.seconds / two.seconds for one, two in pairs)
    rate = f"{float(f'{trials / seconds:.3g}'):,.0f}"
    memory = peak_memory(sim(source, trials, 2))
    name = "The Commander's duel" if source == DUEL else f"`{source}`"
    row(name, f"{trials:,}", rate, ratio(gain), memory)


def start_up() -> None:
    commands = {
        "An empty process": [shutil.which("true") or "true"],
        "`toad roll 3d6`": [TOAD, "roll", "3d6"],
        "`toad run 'check(50)'`": [TOAD, "run", "check(50)"],
        "`toad run 'character(\"Baaz\").level'`": [TOAD, "run", 'character("Baaz").level'],
    }
    # Taking turns spreads any change in the machine's load over them all.
    rounds = [[spawn_seconds(command) for command in commands.values()] for _ in range(300)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    start_table("Start-up", "Command", "Time", "In empty processes", "Memory")
    for (name, command), seconds in zip(commands.items(), medians, strict=True):
        row(name, f"{seconds * 1000:.2f} ms", ratio(seconds / medians[0]), peak_memory(command))


def spawn_seconds(command: Command) -> float:
    """With as little of Python's own work as possible, which would flatter the ratio."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], list(command), {}, file_actions=quiet), 0)
    seconds = time.perf_counter() - start
    check(f"The exit status of {command}", status, 0, 0)
    return seconds


def growth() -> None:
    if not report_all():
        sys.exit("A job of benches/growth.py failed.")


def describe_machine() -> None:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    peers = [f"CPython {platform.python_version()}", f"Icepool {version('icepool')}"]
    peers.append(f"stormpy {version('stormpy')}")
    for command in ([TOAD, "--version"], ["probl", "--version"], ["lua5.4", "-v"]):
        found = shutil.which(command[0])
        peers.append(" ".join(run(command).output.split()[:2]) if found else f"no {command[0]}")
    processor = model[1] if model else platform.machine()
    print("## The machine\n")
    print(
        f"Measured on {processor}, {os.cpu_count()} cores, {platform.system()}: {', '.join(peers)}."
    )


def main() -> None:
    parts = {
        "plain": plain,
        "chains": chains,
        "odds": odds,
        "interpreter": interpreter,
        "sampling": sampling,
        "fights": fights,
        "start-up": start_up,
        "tools": tools,
        "editor": editor,
        "growth": growth,
    }
    chosen = sys.argv[1:] or list(parts)
    if not set(chosen) <= set(parts):
        sys.exit(f"Name any of: {', '.join(parts)}.")
    describe_machine()
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
