"""Runs each job at one size and at ten times it, and prints the growth as Markdown.

    TOAD=target/release/toad python3 benches/growth.py [WORD…]

Words choose the jobs whose names contain them. Start-up is taken off both figures, so a job that
does each piece of work once grows about 10×, and one that does it once per pair about 100×.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import TIME_LIMIT, duration, ratio, row, start_table

TOAD = os.environ.get("TOAD", "target/release/toad")
RUNS = 3
SECONDS_PER_SIZE = 1
# Less than this above start-up is noise, and would make the ratio meaningless.
LEAST_SECONDS = 0.001
LEAST_MEGABYTES = 0.5

KIND = "kind item { weight: Number = 1, heavy = weight > 10, made_of: item? }\n"


@dataclass(frozen=True)
class Job:
    name: str
    size: int
    script: Callable[[int], str]
    # In the command line, N stands for the size. The script is also the standard input.
    command: str = "run main.toad"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def lines(pattern: str, count: int) -> str:
    """`count` lines, with each `#` replaced by the line's number."""
    return "".join(pattern.replace("#", str(number)) + "\n" for number in range(1, count + 1))


def entries(count: int) -> str:
    return KIND + lines('item "Item #" { weight: #, made_of: "Item 1" }', count)


def entries_with_odds(count: int) -> str:
    kind = "kind item { harm: Roll, most = odds(harm).max }\n"
    return kind + lines('item "Item #" { harm: 2d6 + # }', count)


def sheet(count: int) -> str:
    return "name,weight,made of\n" + lines("Item #,#,Item 1", count)


def table(heading: str, count: int) -> str:
    return f"table loot {heading} {{\n{lines('  # => #', count)}}}\n"


def world(line: str, count: int) -> str:
    rules = f'world "Home" {{\n{lines(line, count)}}}\n'
    return entries(count) + rules + 'within "Home" { item.all().map(fn(it) => it.weight).sum() }'


def worlds(count: int) -> str:
    return entries(count) + lines('world "World #" { patch item "Item #" { weight += 1 } }', count)


def loop(start: str, step: str, count: int) -> str:
    return f"let all = {start}\nfor i in 1..{count} {{ {step} }}\nlen(all)"


JOBS = [
    Job("statements", 5_000, lambda n: "let x = 0\n" + lines("x += #", n)),
    Job("statements, `fmt`", 5_000, lambda n: lines("print( #+1 )", n), "fmt main.toad"),
    Job("functions", 2_000, lambda n: lines("fn rule_#(x) => x + #", n) + "rule_1(1)"),
    Job("top-level `let`s", 2_000, lambda n: lines("let value_# = # + 1", n)),
    Job("local `let`s", 2_000, lambda n: f"fn f(x) {{\n{lines('let v_# = x + #', n)}}}\nf(1)"),
    Job("tests", 1_000, lambda n: lines('test "Test #" { assert # > 0 }', n), "test main.toad"),
    Job("entries", 2_000, lambda n: entries(n) + "item.all().map(fn(it) => it.weight).sum()"),
    Job("entries, `check`", 2_000, entries, "check main.toad"),
    Job("entries, `list`", 2_000, entries, "list item --use main.toad"),
    Job("entries, `export`", 2_000, entries, "export item --use main.toad"),
    Job("entries, `book`", 2_000, entries, "book --use main.toad"),
    Job("entries, `import`", 2_000, sheet, "import item main.toad --use kind.toad"),
    Job("table rows, each read", 2_000, lambda n: table("", n) + f"sum(map(1..{n}, loot))"),
    Job("table rows, `odds`", 2_000, lambda n: table(f"roll d{n}", n) + "loot()", "odds main.toad"),
    Job("weighted rows", 2_000, lambda n: table("weighted", n) + f"sum(repeat({n}, loot()))"),
    Job("patches", 1_000, lambda n: world('patch item "Item #" { weight += 1 }', n)),
    Job("denials", 1_000, lambda n: world('deny item "Item #"', n)),
    Job("worlds, with an entry each", 200, worlds),
    Job("worlds, `check`", 200, worlds, "check main.toad"),
    Job("entries with odds, `check`", 2_000, entries_with_odds, "check main.toad"),
    Job("prompt, `let`s", 3_000, lambda n: lines('let value_# = { key_#: "text #" }', n), ""),
    Job("prompt, functions", 3_000, lambda n: lines("fn rule_#(x) => x + #\nrule_#(1)", n), ""),
    Job("prompt, redefinitions", 3_000, lambda n: lines("fn f_#() => 1\nfn f_#() => 2", n), ""),
    Job("prompt, entries", 3_000, entries, ""),
    Job("prompt, tables", 3_000, lambda n: lines("table loot_# roll d6 { 1..6 => # }", n), ""),
    Job("list, written out", 10_000, lambda n: f"len([\n{lines('#,', n)}])"),
    Job("list, appended to", 100_000, lambda n: loop("[]", "all += [i]", n)),
    Job("list, items set", 100_000, lambda n: loop(f"repeat({n}, 0)", "all[i] = i", n)),
    Job("list, sorted", 50_000, lambda n: f"len(unique(sort(shuffle(1..{n}))))"),
    Job("text, appended to", 100_000, lambda n: loop('""', 'all += "ab"', n)),
    Job("record, added to", 20_000, lambda n: loop("{}", 'all["{i}"] = i', n)),
    Job("trials", 200_000, lambda _: "4d6kh3", "sim main.toad -n N --threads 2"),
    Job("dice, kept", 100_000, lambda n: f"{n}d6kh{n // 2}"),
    Job("dice, `roll`", 50_000, lambda n: f"{n}d6!", "roll main.toad"),
    Job("dice, `odds`", 200, lambda n: f"odds({n}d6).sd"),
]


def run_once(arguments: list[str], script: str) -> Cost | None:
    """Gives None if toad fails or runs out of time."""
    timer = shutil.which("gtime") or shutil.which("time") or sys.exit("This needs GNU time.")
    toad = Path(shutil.which(TOAD) or sys.exit(f"There is no {TOAD}: set TOAD.")).resolve()
    # GNU time measures the memory, since Python's own would count. Its clock is too coarse.
    command = [timer, "-f", "%M", "-o", "peak", str(toad), *arguments]
    command += ["--timeout", str(TIME_LIMIT)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.toad").write_text(script)
        Path(folder, "kind.toad").write_text(KIND)
        with (
            Path(folder, "main.toad").open() as typed,
            subprocess.Popen(
                command, cwd=folder, stdin=typed, stdout=subprocess.DEVNULL
            ) as process,
        ):
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            return None
        kilobytes = int(Path(folder, "peak").read_text())
    return Cost(usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6)


def cost(job: Job, size: int) -> Cost | None:
    """The fastest of a few runs. A slow job gets fewer."""
    arguments = [str(size) if word == "N" else word for word in job.command.split()]
    done: list[Cost] = []
    while len(done) < RUNS and sum(one.seconds for one in done) < SECONDS_PER_SIZE:
        one = run_once(arguments, job.script(size))
        if one is None:
            return None
        done.append(one)
    return min(done)


def growth(start: float, small: float, large: float, least: float) -> str:
    return "flat" if large - start < least else ratio((large - start) / max(small - start, least))


def report(job: Job) -> bool:
    """Prints the job's row, and tells whether every run worked."""
    start, small, large = (cost(job, size) for size in (2, job.size, 10 * job.size))
    if start is None or small is None or large is None:
        row(job.name, f"{job.size:,}", "failed", "", "", "")
        return False
    row(
        job.name,
        f"{job.size:,}",
        duration(large.seconds),
        growth(start.seconds, small.seconds, large.seconds, LEAST_SECONDS),
        f"{large.megabytes:.0f} MB",
        growth(start.megabytes, small.megabytes, large.megabytes, LEAST_MEGABYTES),
    )
    return True


def report_all(words: Sequence[str] = ("",)) -> bool:
    """Prints the table of the jobs with any of these words, and tells whether all worked."""
    start_table("Growth", "Job", "Size", "CPU at 10×", "Growth", "Memory at 10×", "Growth")
    worked = [report(job) for job in JOBS if any(word in job.name for word in words)]
    return all(worked)


if __name__ == "__main__":
    sys.exit(0 if report_all(sys.argv[1:] or [""]) else 1)
