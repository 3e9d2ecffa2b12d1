# Records, calls and dice: prints A's share of wins (expect 0.689, give or take 0.005).
from random import randint, seed


def attack(attacker: dict[str, int]) -> int:
    if randint(1, 20) < attacker["to_hit"]:
        return 0
    damage = attacker["bonus"]
    for _ in range(attacker["dice"]):
        damage += randint(1, attacker["sides"])
    return damage


def a_wins() -> bool:
    a = {"hp": 60, "to_hit": 9, "dice": 2, "sides": 6, "bonus": 3}
    b = {"hp": 60, "to_hit": 7, "dice": 1, "sides": 10, "bonus": 2}
    while True:
        b["hp"] -= attack(a)
        if b["hp"] <= 0:
            return True
        a["hp"] -= attack(b)
        if a["hp"] <= 0:
            return False


def share(duels: int) -> float:
    wins = 0
    for _ in range(duels):
        if a_wins():
            wins += 1
    return wins / duels


seed(1)
print(share(100_000))
