"""Questions as a hobbyist first writes them against Icepool, and long chains against Storm."""

import json
import math
import subprocess
import sys
from pathlib import Path

from measure import (
    TOAD,
    Command,
    Run,
    best,
    check,
    duration,
    geomean,
    peak_memory,
    ratio,
    row,
    runs,
    start_table,
)

HERE = Path(__file__).resolve().parent
PATIENCE = "--timeout=12"


def answered(command: Command) -> Run | None:
    try:
        return best(command)
    except subprocess.CalledProcessError:
        return None


def plain() -> None:
    start_table(
        "Plain questions",
        *("Question", "toad", "Memory", "Icepool", "Its compute alone"),
        *("toad `--fractions`", "Icepool's compute, to that"),
    )
    table = [plain_row(script) for script in sorted(HERE.glob("plain/*.toad"))]
    whole, compute, alike = (ratio(geomean(column)) for column in zip(*table, strict=True))
    row("Geometric mean", "", "", whole, compute, "", alike)
    ratios = [found[0] for found in table if found[0]]
    faster = sum(value > 1 for value in ratios)
    print(f"\n{len(ratios)} of {len(table)} are answered, {faster} of them faster than by Icepool.")


def plain_row(script: Path) -> list[float | None]:
    theirs = runs([sys.executable, str(HERE / "plain/icepool_answers.py"), script.stem])
    compute = min(json.loads(one.output)["seconds"] for one in theirs)
    command = [TOAD, "odds", str(script), "--json", PATIENCE]
    floats, fractions = answered(command), answered([*command, "--fractions"])
    if floats is None:
        row(f"`{script.stem}`", "refused", "", "", "", "", "")
        return [None, None, None]
    for ours in filter(None, (floats, fractions)):
        check_outcomes(script.name, ours, theirs[0])
    whole, alone = theirs[0].seconds / floats.seconds, compute / floats.seconds
    alike = compute / fractions.seconds if fractions else None
    row(
        *(f"`{script.stem}`", duration(floats.seconds), peak_memory(command)),
        *(ratio(whole), ratio(alone)),
        *(duration(fractions.seconds) if fractions else "refused", ratio(alike)),
    )
    return [whole, alone, alike]


def check_outcomes(name: str, ours: Run, theirs: Run) -> None:
    found = {json.dumps(it["value"]): it["p"] for it in json.loads(ours.output)["outcomes"]}
    expected = {json.dumps(value): p for value, p in json.loads(theirs.output)["outcomes"]}
    for value in found | expected:
        check(f"{name}, for {value},", found.get(value, 0), expected.get(value, 0), 1e-8)


def chains() -> None:
    start_table("Long chains and best play", "Workload", "States", "toad", "Memory", "Storm")
    ratios = [chain_row(script) for script in sorted(HERE.glob("chains/*.toad"))]
    row("Geometric mean", "", "", "", ratio(geomean(ratios)))


def chain_row(script: Path) -> float | None:
    peer = [sys.executable, str(HERE / "chains/storm_models.py"), script.stem]
    theirs = min((json.loads(one.output) for one in runs(peer)), key=lambda it: it["seconds"])
    command = [TOAD, "run", str(script), "--json", PATIENCE]
    names, ours = (f"`{script.stem}`", f"{theirs['states']:,}"), answered(command)
    if ours is None:
        row(*names, "refused", "", "")
        return None
    # Storm iterates until it is within a millionth.
    tolerance = math.fabs(theirs["value"]) * 2e-6
    check(script.name, json.loads(ours.output)["value"], theirs["value"], tolerance)
    gain = theirs["seconds"] / ours.seconds
    row(*names, duration(ours.seconds), peak_memory(command), ratio(gain))
    return gain
