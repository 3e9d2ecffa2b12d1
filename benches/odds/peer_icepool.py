"""The odds workloads, solved with Icepool (written against version 2.1.3).

    python peer_icepool.py NAME           one JSON line: name, answer, seconds
    python peer_icepool.py NAME --plain   the direct formulation, without hand tuning
    python peer_icepool.py --list         the workload names

`seconds` is compute time only; the import is excluded. Icepool caches partial
results inside the process, so start a new process for every timing.

The default is the fastest formulation found that still does its work through
Icepool. Where that needed insight into the problem, `--plain` runs the direct
translation of the rule instead; elsewhere it changes nothing. Both give the
same answer, as an exact fraction rounded to a float at the end.
"""

from __future__ import annotations

import argparse
import json
import time
from fractions import Fraction
from functools import cache

import icepool
from icepool import Die, Reroll, Vector, d, d6, d10, d12, d20


def sum_100d100_plain() -> Fraction:
    return (100 @ d(100)).probability(">=", 5500)


def sum_100d100() -> Fraction:
    """P(100d100 >= 5500)."""
    # Meet in the middle: one half's weights against the other half's tail.
    half = 50 @ d(100)
    ways = sum(q * half.quantity(">=", 5500 - x) for x, q in half.items())
    return Fraction(ways, half.denominator() ** 2)


def ability_scores() -> Fraction:
    """P(six rolls of 4d6, each keeping the highest 3, total >= 80)."""
    return (6 @ d6.highest(4, 3)).probability(">=", 80)


def keep_10_of_50d20() -> Fraction:
    """Mean sum of the highest 10 of 50d20."""
    return d20.highest(50, 10).mean()


def roll_and_keep_plain() -> Fraction:
    return d10.explode(depth=9).highest(10, 5).probability(">=", 50)


def roll_and_keep() -> Fraction:
    """P(highest 5 of 10 exploding d10 >= 50).

    Each die explodes at most 9 times (10 rolls; a final 10 counts as 10).
    """
    # One die at 46 or more already succeeds, so larger values can be merged.
    die = d10.explode(depth=9).clip(max_outcome=46)
    return die.highest(10, 5).probability(">=", 50)


def successes_30d10() -> Fraction:
    """P(at least 12 of 30d10 show 8 or more)."""
    return (30 @ (d10 >= 8)).probability(">=", 12)


@cache
def risk_losses(attack_dice: int, defence_dice: int) -> Die:
    """(attacker losses, defender losses) in one exchange; ties to the defender."""
    pairs = min(attack_dice, defence_dice)
    attack = d6.pool(attack_dice).highest(pairs)
    defence = d6.pool(defence_dice).highest(pairs)
    wins = attack.sort_pair(">", defence).size()
    return wins.map(lambda w: Vector((pairs - w, w))).simplify()


def risk_20v20_plain() -> Fraction:
    def exchange(a: int, b: int) -> Die | Vector:
        if a == 0 or b == 0:
            return Vector((a, b))
        return Vector((a, b)) - risk_losses(min(a, 3), min(b, 2))

    end = Die([Vector((20, 20))]).map(exchange, star=True, repeat="inf")
    return end.marginals[1].probability(0)


def risk_20v20() -> Fraction:
    """P(20 attacking armies wipe out 20 defenders), fighting to the end."""

    # Armies only shrink, so memoised recursion replaces the linear solve.
    @cache
    def attacker_wins(a: int, b: int) -> Die | bool:
        if a == 0 or b == 0:
            return b == 0
        losses = risk_losses(min(a, 3), min(b, 2))
        return losses.map(lambda x, y: attacker_wins(a - x, b - y), star=True)

    outcome: Die = attacker_wins(20, 20)
    return outcome.probability(True)


def best_match_15d10() -> Fraction:
    """Mean size of the largest set of equal faces in 15d10."""
    return d10.pool(15).largest_count().mean()


def straight_12d12() -> Fraction:
    """Mean length of the longest run of consecutive faces in 12d12."""
    return d12.pool(12).largest_straight().mean()


def wild_25() -> Fraction:
    """P(24 plain d6 and one wild d6 total >= 90).

    A first 1 on the wild die drops it and the highest plain die. A 6 adds and
    rolls again, at most 20 extra rolls; later 1s count as 1.
    """
    fumble = d6.pool(24).lowest(23).sum()
    wild = d6.explode(depth=20).reroll([1], depth="inf")
    return Die([fumble, 24 @ d6 + wild], times=[1, 5]).probability(">=", 90)


def duel_60hp_plain() -> Fraction:
    # The one-call form, map(..., repeat="inf") over both hit point totals,
    # takes over a minute, so even the direct version recurses by hand.
    blow_a = (d20 >= 9).if_else(2 @ d6 + 3, 0)
    blow_b = (d20 >= 7).if_else(d10 + 2, 0)

    @cache
    def a_wins(a: int, b: int) -> Die | bool:
        if a == 0 or b == 0:
            return b == 0  # A strikes first, so B's blow does not count.

        def after(x: int, y: int) -> object:
            if x == y == 0:
                return Reroll
            return a_wins(max(a - y, 0), max(b - x, 0))

        return icepool.map(after, blow_a, blow_b, star=False).simplify()

    outcome: Die = a_wins(60, 60)
    return outcome.probability(True)


def duel_60hp() -> Fraction:
    """P(A wins); both have 60 hp and A attacks first in every round.

    A hits on d20 >= 9 for 2d6+3. B, if alive, hits on d20 >= 7 for d10+2.
    """
    # Damage is independent of hitting: count the hits each side needs, then
    # race the two counts. Rounds in which both miss change nothing.
    hits = icepool.tupleize(d20 >= 9, d20 >= 7)
    hits = hits.reroll([(False, False)], depth="inf").simplify()

    @cache
    def a_wins(need_a: int, need_b: int) -> Die | bool:
        if need_a == 0 or need_b == 0:
            return need_a == 0
        return hits.map(lambda x, y: a_wins(need_a - x, need_b - y), star=True)

    need_a = (2 @ d6 + 3).time_to_sum(60)
    need_b = (d10 + 2).time_to_sum(60)
    return icepool.map(a_wins, need_a, need_b, star=False).probability(True)


def opposed_8d10_plain() -> Fraction:
    return d10.pool(8).sort_pair(">", d10.pool(8)).size().mean()


def opposed_8d10() -> Fraction:
    """Mean number of sorted pairs in which the first 8d10 is strictly higher."""
    # Only the mean is asked for, so the ranks can be compared one at a time.
    pool = d10.pool(8)
    ranks = (pool[i] for i in range(8))
    return sum(((rank > rank).probability(True) for rank in ranks), Fraction(0))


WORKLOADS = {
    solve.__name__: solve
    for solve in (
        sum_100d100,
        ability_scores,
        keep_10_of_50d20,
        roll_and_keep,
        successes_30d10,
        risk_20v20,
        best_match_15d10,
        straight_12d12,
        wild_25,
        duel_60hp,
        opposed_8d10,
    )
}

PLAIN = {
    "sum_100d100": sum_100d100_plain,
    "roll_and_keep": roll_and_keep_plain,
    "risk_20v20": risk_20v20_plain,
    "duel_60hp": duel_60hp_plain,
    "opposed_8d10": opposed_8d10_plain,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve one odds workload with Icepool.")
    parser.add_argument("name", nargs="?", choices=WORKLOADS, metavar="NAME")
    parser.add_argument("--list", action="store_true", help="print the workload names")
    parser.add_argument("--plain", action="store_true", help="skip the hand tuning")
    args = parser.parse_args()
    if args.list:
        print("\n".join(WORKLOADS))
        return
    if args.name is None:
        parser.error("give a workload NAME, or --list")

    solve = WORKLOADS[args.name]
    if args.plain:
        solve = PLAIN.get(args.name, solve)
    start = time.perf_counter()
    answer = float(solve())
    seconds = time.perf_counter() - start
    print(json.dumps({"name": args.name, "answer": answer, "seconds": round(seconds, 6)}))


if __name__ == "__main__":
    main()
