"""Fights through the ToAd library: sampled, solved exactly, and measured for balance."""

import json
import math
import statistics
import sys
from pathlib import Path

from measure import (
    FIRST_RELEASE,
    TOAD,
    Command,
    Run,
    best,
    check,
    duration,
    peak_memory,
    ratio,
    row,
    run,
    sim,
    start_table,
)

HERE = Path(__file__).resolve().parent

COMMANDER, GUARD = 'character("Orc Commander")', 'character("Orc Guard")'
DUEL = f"fight([{COMMANDER}], [{GUARD}]).winner"
PAIRS = f"fight([{GUARD}, {GUARD}], [{GUARD}, {GUARD}]).winner"
# The first release has a short cut for a plain duel. A fighter with tactics keeps out of it.
FIGHTS = {
    "The Orc Commander against a Guard": DUEL,
    "The same, with `tactics: usual_tactics`": (
        f"fight([{COMMANDER} with {{ tactics: usual_tactics }}], [{GUARD}]).winner"
    ),
    "The same, shooting from 10 steps": f"fight([{COMMANDER}], [{GUARD}], steps: 10).winner",
    "Against two Guards": f"fight([{COMMANDER}], [{GUARD}, {GUARD}]).winner",
}
TRIALS = 20_000
WARBAND_TRIALS = 2_000
AGREEMENT_TRIALS = 200_000


def fights() -> None:
    start_table("Sampled fights", "Fight", "Fights a second", "Memory", "Compared with", "Ratio")
    for name, source in FIGHTS.items():
        ours = sim(source, TRIALS, 1)
        sampled_row(name, TRIALS, ours, "the first release", [FIRST_RELEASE, *ours[1:]])
    armed, unarmed = (
        [*sim(call, WARBAND_TRIALS, 1), f"--use={HERE / 'fights/warbands.toad'}"]
        for call in ("with_spells()", "without_spells()")
    )
    name = "Four against four, with two casters a side"
    sampled_row(name, WARBAND_TRIALS, armed, "no spells", unarmed)
    exact_fights()


def sampled_row(name: str, trials: int, ours: Command, other_name: str, other: Command) -> None:
    # A shared machine's speed drifts, so each ratio comes from two runs back to back.
    pairs = [(run(ours), run(other)) for _ in range(3)]
    if other[0] == FIRST_RELEASE and any(first_wins(a) != first_wins(b) for a, b in pairs):
        sys.exit(f"{name}: the seeded results differ from the first release's")
    seconds = statistics.median(one.seconds for one, _ in pairs)
    gain = statistics.median(theirs.seconds / one.seconds for one, theirs in pairs)
    rate = f"{float(f'{trials / seconds:.3g}'):,.0f}"
    row(name, rate, peak_memory(ours), other_name, ratio(gain))


def first_wins(result: Run) -> float:
    outcomes = json.loads(result.output)["outcomes"]
    return math.fsum(outcome["p"] for outcome in outcomes if outcome["value"] == 1)


def exact_fights() -> None:
    start_table("Exact fights and balance", "Question", "Time", "Memory", "In exact duels")
    questions: dict[str, Command] = {
        "The Commander against a Guard": [TOAD, "odds", DUEL, "--json"],
        "The same, in the first release": [FIRST_RELEASE, "odds", DUEL, "--json"],
        "Chainmail against claws": [TOAD, "odds", str(HERE / "fights/chainmail.toad"), "--json"],
        "Two Guards against two": [TOAD, "odds", PAIRS, "--json"],
        "`toad balance` on 30 entries": [TOAD, "balance", str(HERE / "supplement.toad"), "--json"],
    }
    results = [best(command) for command in questions.values()]
    for (name, command), result in zip(questions.items(), results, strict=True):
        in_duels = ratio(result.seconds / results[0].seconds)
        row(name, duration(result.seconds), peak_memory(command), in_duels)

    exact = first_wins(results[0])
    check("The exact duel", exact, first_wins(results[1]), 1e-9)
    sampled = first_wins(run(sim(DUEL, AGREEMENT_TRIALS, 2)))
    standard_error = math.sqrt(exact * (1 - exact) / AGREEMENT_TRIALS)
    check("The sampled duel", sampled, exact, 4 * standard_error + 1 / AGREEMENT_TRIALS)
    print(f"\nThe Commander wins {exact:.3%}, and {sampled:.3%} of {AGREEMENT_TRIALS:,} trials.")
