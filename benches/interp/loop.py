# Integer arithmetic on locals: prints 991448.
def run() -> int:
    total = 0
    for i in range(1, 10_000_001):
        total = (total + i * i) % 1_000_003
    return total


print(run())
