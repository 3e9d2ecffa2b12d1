"""Times the language server's diagnostics, from a keystroke to its answer."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

from measure import TOAD, duration, row, start_table

LINES = 1_000
EDITS = 21

PASSAGE = """\
## The {n}th spell of the archive.
spell "Spell {n}" {{
  schools: ["Erythinaeus"]
  difficulty: -{n}
  toll: 2d4
  lgaite: 8/16/24/36/48/64
}}

table mishap_{n} roll d6 {{
  1..2 => "sparks"
  3..6 => "smoke for {{d4}} moments"
}}

fn practice_{n}(c: character, bonus = 0) {{
  let result = attempt(c, "Spell {n}", defense: 20, bonus: bonus)
  if result.effect == Failure {{ return mishap_{n}() }}
  "{{c.name}} manages {{result.effect}}"
}}

"""

Message = dict[str, Any]


def homebrew() -> str:
    """Entries, tables and functions, on top of the ToAd library."""
    count = LINES // PASSAGE.count("\n") + 1
    return "use toad\n" + "".join(PASSAGE.format(n=n) for n in range(count))


def send(pipe: IO[bytes], method: str, params: Message, **fields: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message:
    length = int(pipe.readline().split(b":")[1])
    pipe.readline()
    return json.loads(pipe.read(length))


def edit_seconds(inbox: IO[bytes], outbox: IO[bytes], uri: str, version: int) -> float:
    """Every other edit leaves a mistake on the last line, which the server must find."""
    is_wrong = version % 2 == 1
    text = homebrew() + ("practise_1" if is_wrong else "practice_1") + '(character("Baaz"))\n'
    document = {"uri": uri, "version": version}
    start = time.perf_counter()
    if version == 0:
        opened = {**document, "languageId": "toad", "text": text}
        send(outbox, "textDocument/didOpen", {"textDocument": opened})
    else:
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        send(outbox, "textDocument/didChange", change)
    found = receive(inbox)["params"]["diagnostics"]
    seconds = time.perf_counter() - start
    if len(found) != is_wrong:
        sys.exit(f"edit {version} drew the diagnostics {found}")
    return seconds


def editor() -> None:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([TOAD, "lsp"], stdin=pipe, stdout=pipe) as server,
    ):
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"capabilities": {}}, id=1)
        receive(server.stdout)
        send(server.stdin, "initialized", {})
        uri = (Path(folder) / "homebrew.toad").as_uri()
        opening, *edits = (
            edit_seconds(server.stdout, server.stdin, uri, version) for version in range(EDITS + 1)
        )
        send(server.stdin, "shutdown", {}, id=2)
        receive(server.stdout)
        send(server.stdin, "exit", {})
    start_table("The editor", f"Diagnostics for a file of {LINES:,} lines", "Time")
    row("On opening it", duration(opening))
    row(f"After an edit, the median of {EDITS}", duration(statistics.median(edits)))
    row("After an edit, the slowest", duration(max(edits)))
