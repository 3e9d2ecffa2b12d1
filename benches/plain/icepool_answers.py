"""The questions of this folder as an expert would put them to Icepool (version 2.1.3).

    python icepool_answers.py NAME      prints {"outcomes": [[value, chance], …], "seconds": …}

`seconds` leaves out Python's start-up. Icepool remembers partial results, so each timing needs a
process of its own.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import icepool
from icepool import Deck, Die, Pool, Vector, d, d4, d6, d8, d10, d12, d20

# Icepool's own objects, which the type checker does not look into.
Odds: TypeAlias = Any
Hands: TypeAlias = Any
Numbers = tuple[int, ...]

QUESTIONS: dict[str, Callable[[], Odds]] = {}


def question(solve: Callable[[], Odds]) -> Callable[[], Odds]:
    QUESTIONS[solve.__name__] = solve
    return solve


def sweep(
    start: Numbers,
    step: Callable[..., Numbers],
    finish: Callable[[Numbers], object] = lambda state: state,
    direction: int = 1,
) -> Odds:
    """An evaluator that meets the faces in one direction, with each pool's count of the face."""

    class Sweep(icepool.MultisetEvaluator):  # type: ignore[misc]
        def initial_state(self, order: int, *_: object) -> Numbers:
            if order * direction < 0:
                raise icepool.UnsupportedOrder()
            return start

        def next_state(self, state: Numbers, _: int, face: int, *counts: int) -> Numbers:
            return step(state, face, *counts)

        def final_outcome(self, state: Numbers, *_: object) -> object:
            return finish(state)

    return Sweep()


def first_reached(done_by_turn: list[int]) -> Odds:
    """The turn on which something happens, from the ways that it has happened by each turn."""
    before = [0, *done_by_turn]
    return Die({turn + 1: ways - before[turn] for turn, ways in enumerate(done_by_turn)})


@question
def bridge_two_hands() -> Odds:
    def points(hands: Hands) -> Hands:
        return hands[0].sum(), hands[1].sum()

    deal = Deck({0: 36, 1: 4, 2: 4, 3: 4, 4: 4}).deal((13, 13))
    return icepool.multiset_function(points)(deal).map(lambda a, b: a >= 12 and b >= 12)


@question
def cortex_opposed() -> Odds:
    def total(sizes: list[int]) -> Odds:
        return Pool([d(size).map({1: 0}) for size in sizes]).highest(2).sum()

    return total([12, 10, 8, 8, 6]) - total([10, 8, 8, 6])


@question
def coupon_2d6() -> Odds:
    """Totals of equal weight are alike, so a state is how many of each weight are unseen."""

    @cache
    def step(unseen: Numbers) -> Odds:
        after = {unseen: 36 - sum(n * weight for weight, n in enumerate(unseen, 1))}
        for at, n in enumerate(unseen):
            after[(*unseen[:at], n - 1, *unseen[at + 1 :])] = n * (at + 1)
        return Die({state: ways for state, ways in after.items() if ways})

    turns, done = 700, []
    states: dict[Numbers, int] = {(2, 2, 2, 2, 2, 1): 1}
    for turn in range(turns):
        after: dict[Numbers, int] = {}
        for state, ways in states.items():
            for following, more in step(state).items():
                after[following] = after.get(following, 0) + ways * more
        states = after
        done.append(states.get((0,) * 6, 0) * 36 ** (turns - turn - 1))
    return first_reached(done)


@question
def cthulhutech() -> Odds:
    def step(state: Numbers, face: int, count: int) -> Numbers:
        run = state[1] + 1 if count else 0
        straight = sum(range(face - run + 1, face + 1)) if run >= 3 else 0
        return max(state[0], face * count, straight), run

    return sweep((0, 0), step, lambda state: state[0]).evaluate(d10.pool(10))


@question
def dnd_dpr() -> Odds:
    swing = icepool.map(
        lambda roll, bless: 2 if roll >= 19 else int(roll > 1 and roll + 8 + bless >= 18),
        d20.highest(2),
        d4,
    )
    blade = d6.reroll([1, 2], depth=1)

    @cache
    def rest(swings: int, smites: int, had_bonus: bool) -> Odds:
        def after(hit: int) -> Odds:
            if hit == 0:
                return rest(swings - 1, smites, had_bonus)
            bonus = hit == 2 and not had_bonus
            damage = (2 * hit) @ blade + 5 + (4 * hit * (smites > 0)) @ d8
            return damage + rest(swings - 1 + bonus, max(0, smites - 1), had_bonus or bonus)

        return swing.map(after) if swings else Die([0])

    return rest(6, 2, False)


@question
def genesys() -> Odds:
    def die(faces: str) -> Odds:
        symbols = [Counter(face) for face in faces.split(",")]
        return Die([Vector((n["s"] - n["f"], n["a"] - n["h"], n["T"], n["D"])) for n in symbols])

    total = (
        3 @ die(",s,s,ss,ss,a,sa,sa,sa,aa,aa,sT")
        + 2 @ die(",s,s,ss,a,a,sa,aa")
        + 2 @ die(",,s,sa,aa,a")
        + 2 @ die(",f,f,ff,ff,h,h,fh,fh,hh,hh,fD")
        + 2 @ die(",f,ff,h,h,h,hh,fh")
        + 2 @ die(",,f,f,h,h")
    )
    return total.map(lambda s, a, triumphs, despairs: (s > 0, a, triumphs > 0, despairs > 0))


@question
def gloomhaven() -> Odds:
    cards: list[int | str] = [0, 1, -1, 2, -2, "x2", "miss", "roll"]

    def step(left: Numbers, attacks: int, damage: int, total: int) -> Odds:
        if attacks == 3:
            return (), 3, 0, total
        after = []
        for at, card in enumerate(cards):
            rest = (*left[:at], left[at] - 1, *left[at + 1 :])
            if card == "roll":
                after.append((rest, attacks, damage + 1, total))
            else:
                dealt = damage + card if isinstance(card, int) else 2 * damage * (card == "x2")
                after.append((rest, attacks + 1, 3, total + dealt))
        possible = [state for state, n in zip(after, left, strict=True) if n]
        return Die(possible, times=[n for n in left if n])

    return Die([((6, 5, 5, 1, 1, 1, 1, 4), 0, 3, 0)]).map(step, repeat=7).marginals[3]


@question
def infinity() -> Odds:
    def side(target: int, dice: int) -> Odds:
        return d20.map(lambda r: 100 if r == target else r if r < target else 0).pool(dice)

    def step(state: Numbers, face: int, mine: int, theirs: int) -> Numbers:
        if face == 0:
            return state
        if mine and theirs:
            return 0, 0, 0, 0
        my_hits, their_hits = 0 if theirs else state[1], 0 if mine else state[3]
        if face == 100:
            return mine, my_hits, theirs, their_hits
        return 0, my_hits + mine, 0, their_hits + theirs

    return sweep((0, 0, 0, 0), step).evaluate(side(14, 5), side(12, 3))


@question
def ironsworn_reroll() -> Odds:
    def hits(action: int, one: int, other: int) -> int:
        return (action + 2 > one) + (action + 2 > other)

    def best(action: int, one: int, other: int) -> Odds:
        plans = [(p, q, r) for p in (action, d6) for q in (one, d10) for r in (other, d10)]
        return max((icepool.map(hits, *plan) for plan in plans), key=lambda odds: odds.mean())

    return icepool.map(best, d6, d10, d10)


@question
def magic_mulligan() -> Odds:
    def look(hands: Hands) -> Hands:
        wanted = ["land"] * 4 + ["A", "B"]
        return hands[0].keep_outcomes(["land"]).size(), (hands[0] + hands[1]) >= wanted

    deal = Deck({"land": 24, "A": 4, "B": 4, "other": 28}).deal((7, 4))
    one = icepool.multiset_function(look)(deal)
    return one.reroll(lambda lands, _: not 2 <= lands <= 5, depth=2).marginals[1]


@question
def neon_city() -> Odds:
    best = (d6.pool(11) - d6.pool(11)).highest_outcome_and_count()
    return best.map(lambda face, count: 0 if count <= 0 else 5 + count if face == 6 else face)


@question
def ore_mixed() -> Odds:
    return Pool([d12] * 3 + [d10] * 3 + [d8] * 2).all_counts(filter=2)


@question
def ore_sets() -> Odds:
    return d10.pool(10).all_counts(filter=2)


@question
def pig_optimal() -> Odds:
    @cache
    def turn(pot: int) -> Odds:
        if pot >= 40:
            return pot
        go_on = d6.map(lambda roll: 0 if roll == 1 else turn(pot + roll))
        return pot if pot >= go_on.mean() else go_on

    return turn(0)


@question
def poker5() -> Odds:
    def rank(hand: Numbers) -> Odds:
        kinds, most = len(set(hand)), max(hand.count(card) for card in hand)
        if kinds < 5:
            names = {(2, 4): "quads", (2, 3): "full house", (3, 3): "trips", (3, 2): "two pair"}
            return names.get((kinds, most), "pair")
        if hand[4] - hand[0] == 4 or hand == (2, 3, 4, 5, 14):
            return Die({"straight flush": 1, "straight": 255})
        return Die({"flush": 1, "high card": 255})

    return Deck(range(2, 15), times=4).deal(5).expand().map(rank, star=False)


@question
def risk_attrition() -> Odds:
    """With an evaluator of its own, since `sort_pair` miscounts pools of unequal size."""

    def pair_off(state: Numbers, _: int, a: int, b: int) -> Numbers:
        lost_a, lost_b, lead = state
        return lost_a + min(a, max(0, -lead)), lost_b + min(b, max(0, lead)), lead + a - b

    losses = sweep((0, 0, 0), pair_off, lambda s: s[:2] if s[0] + s[1] else icepool.Reroll, -1)

    @cache
    def step(a: int, b: int) -> Odds:
        if a == 0 or b == 0:
            return a, b
        return losses.evaluate(d6.pool(a), d6.pool(b)).map(lambda p, q: (a - p, b - q))

    return Die([(10, 8)]).map(step, repeat="inf", star=True).map(lambda a, b: a - b)


@question
def savage_damage() -> Odds:
    def ace(sides: int) -> Odds:
        return d(sides).explode(depth=6).clip(max_outcome=30)

    def wounds(damage: Odds) -> Odds:
        return ((damage - 8) // 4).clip(0, 4)

    def grade(roll: int) -> int:
        return (roll >= 6) + (roll >= 10)

    per = [Die([0]), wounds(2 @ ace(8) + 1), wounds(2 @ ace(8) + 1 + ace(6))]
    kept = Pool([ace(8).map(grade)] * 3 + [ace(6).map(grade)]).highest(3).expand()
    return kept.map(lambda a, b, c: (per[a] + per[b] + per[c]).clip(max_outcome=4))


@question
def snakes_ladders() -> Odds:
    ladders = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
    snakes = {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
    jumps = ladders | snakes

    def step(square: int, roll: int) -> int:
        return square if square + roll > 100 else jumps.get(square + roll, square + roll)

    turns, done, squares = 800, [], Die([0])
    for _ in range(turns):
        squares = icepool.map(step, squares, d6)
        done.append(squares.quantity(100) * (6**turns // squares.denominator()))
    return first_reached(done)


@question
def vampire5() -> Odds:
    normal = d10.map(lambda x: Vector((int(x >= 6), int(x == 10), 0, 0)))
    hunger = d10.map(lambda x: Vector((int(x >= 6), int(x == 10), int(x == 10), int(x == 1))))

    def result(successes: int, tens: int, hunger_tens: int, hunger_ones: int) -> str:
        if successes + tens // 2 * 2 >= 5:
            return "win" if tens < 2 else "messy" if hunger_tens else "critical"
        return "bestial" if hunger_ones else "fail"

    return (7 @ normal + 3 @ hunger).map(result, star=True)


@question
def wh40k() -> Odds:
    hits = d6.reroll([1], depth=1).map(lambda roll: 2 if roll == 6 else int(roll >= 3))
    unsaved = (4 @ d6 + 10) @ (hits @ (d6 <= 2))
    damage = (d(3) + 1) @ (d6 < 6)
    taken = [Die([0])]
    for _ in range(unsaved.max_outcome()):
        taken.append(icepool.map(lambda t, x: min(30, t + min(x, 3 - t % 3)), taken[-1], damage))
    return unsaved.map(lambda wounds: taken[wounds] // 3)


@question
def xwing() -> Odds:
    red = Die({Vector((0, 0)): 2, Vector((1, 0)): 5, Vector((0, 1)): 1})
    locked = red.reroll(lambda face: sum(face) == 0, depth=1, star=False)

    def landing(attack: Numbers, evades: int) -> Numbers:
        return max(0, attack[0] - evades), max(0, attack[1] - max(0, evades - attack[0]))

    return icepool.map(landing, 5 @ locked, 4 @ (d8 <= 5), star=False)


@question
def yahtzee_optimal() -> Odds:
    @cache
    def play(kept: Numbers, rerolls: int) -> Odds:
        if len(kept) == 5:
            return hold_best(kept, rerolls)
        rolled = (d6.pool(5 - len(kept)) + kept).expand()
        return rolled.map(lambda dice: hold_best(dice, rerolls), star=False).simplify()

    @cache
    def hold_best(dice: Numbers, rerolls: int) -> Odds:
        if rerolls == 0:
            return Die([dice in ((1, 2, 3, 4, 5), (2, 3, 4, 5, 6))])
        holds = (hold for size in range(6) for hold in set(combinations(dice, size)))
        return max((play(hold, rerolls - 1) for hold in holds), key=lambda o: o.probability(True))

    return play((), 2)


def main() -> None:
    start = time.perf_counter()
    odds = QUESTIONS[sys.argv[1]]()
    seconds, total = time.perf_counter() - start, odds.denominator()
    outcomes = [
        [list(value) if isinstance(value, tuple | Vector) else value, ways / total]
        for value, ways in odds.items()
        if ways
    ]
    print(json.dumps({"outcomes": outcomes, "seconds": seconds}))


if __name__ == "__main__":
    main()
