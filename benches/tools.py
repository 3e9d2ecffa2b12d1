"""Times `toad check`, `import`, `export` and `book` on a large project, and on ten times that."""

import csv
import sys
import tempfile
from pathlib import Path

from measure import TOAD, Command, best, duration, peak_memory, ratio, row, run, start_table

SIZES = [10_000, 100_000]
SCHOOLS = ["Erythinaeus", "Curlee"]
TAGS = ["combat", "healing", "travel", "illusion"]


def write_sheet(path: Path, entries: int) -> None:
    """Spells with a reference, dice, an Lgaite and a list each; one in four has a description."""
    with path.open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Name", "Schools", "Difficulty", "Toll", "Lgaite", "Tags", "Description"])
        for n in range(entries):
            lgaite = "/".join(str(step * (n % 9 + 1)) for step in range(1, 7))
            doc = f"Spell {n} of the archive." if n % 4 == 0 else ""
            toll = f"{n % 3 + 1}d6"
            sheet.writerow([f"S{n}", SCHOOLS[n % 2], -(n % 60), toll, lgaite, TAGS[n % 4], doc])


def commands(folder: Path, entries: int) -> dict[str, Command]:
    sheet, script = folder / f"{entries}.csv", folder / f"{entries}.toad"
    write_sheet(sheet, entries)
    importing = [TOAD, "import", "spell", str(sheet)]
    script.write_text(run(importing).output, encoding="utf-8")
    return {
        "check": [TOAD, "check", str(script), "--json"],
        "import": importing,
        "export": [TOAD, "export", "spell", "--use", str(script)],
        "book": [TOAD, "book", str(script)],
    }


def seconds(name: str, command: Command, entries: int) -> float:
    """The best time, once the output is seen to be whole."""
    fastest = best(command)
    expected = '"diagnostics":[]' if name == "check" else f"S{entries - 1}"
    if expected not in fastest.output:
        sys.exit(f"the output of {name} lacks {expected}")
    return fastest.seconds


def tools() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (commands(Path(folder), size) for size in SIZES)
        headings = [f"{size:,} entries" for size in SIZES]
        start_table(
            "The designer's tools", "Command", *headings, "Growth", f"Memory at {SIZES[0]:,}"
        )
        for name in small:
            usual = seconds(name, small[name], SIZES[0])
            tenfold = seconds(name, large[name], SIZES[1])
            memory = peak_memory(small[name])
            row(f"`{name}`", duration(usual), duration(tenfold), ratio(tenfold / usual), memory)
