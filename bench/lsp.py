#!/usr/bin/env python3
"""The language server on the reference workload: its delays beside a whole `validate`, and its memory."""

import argparse
import contextlib
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from editor import Buffer, Editor
from measure import Table, duration, require_agreement, run_together


@contextlib.contextmanager
def editing(program: Path) -> Iterator[tuple[Editor, dict[str, list[Buffer]]]]:
    """With every file of these kinds open."""
    patterns = {
        "KCL code": "kcl/*/main.k",
        "KCL tests": "kcl/*/main_test.k",
        "Examples": "examples/[as]*.yaml examples/epi.yaml",
        "Compositions": "*-composition.yaml",
        "XRDs": "*-definition.yaml",
    }
    kinds = {
        kind: [Buffer(path) for pattern in listed.split() for path in sorted(Path().glob(pattern))]
        for kind, listed in patterns.items()
    }
    editor = Editor(program, Path.cwd())
    with editor.server:
        for buffer in itertools.chain(*kinds.values()):
            editor.open(buffer)
        yield editor, kinds


def require_same_findings(editor: Editor, program: Path) -> None:
    done = subprocess.run([program, "validate", "--offline", "--format", "json"], capture_output=True, check=False)
    theirs = {
        (Path(finding["file"]).resolve().as_uri(), finding["line"] - 1, finding["rules"][0])
        for finding in json.loads(done.stdout)["findings"]
        if not finding["waived"]
    }
    ours = {
        (uri, one["range"]["start"]["line"], one["code"]) for uri, shown in editor.diagnostics.items() for one in shown
    }
    require_agreement("validate and the server", theirs, ours)


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def completion_seconds(editor: Editor, buffer: Buffer) -> float:
    """From an edit to the fields after the first `oxr.spec.`, while that edit's check runs."""
    lines = buffer.path.read_text().splitlines()
    line = next(number for number, text in enumerate(lines) if "oxr.spec." in text)
    position = {"line": line + 1, "character": lines[line].index("oxr.spec.") + len("oxr.spec.")}
    start = time.perf_counter()
    editor.edit(buffer)
    found = editor.request("textDocument/completion", {"textDocument": {"uri": buffer.uri}, "position": position})
    taken = time.perf_counter() - start
    if not found["items"]:
        sys.exit(f"There is no completion in {buffer.path}.")
    editor.edit_and_wait(buffer)
    return taken


def measure_delays(program: Path, rounds: int) -> list[str]:
    whole: list[float] = []
    completions: list[float] = []
    with editing(program) as (editor, kinds):
        require_same_findings(editor, program)
        delays: dict[str, list[float]] = {kind: [] for kind in kinds}
        for _ in range(rounds):
            for kind, buffers in kinds.items():
                whole.append(seconds_of(run_together, [program, "validate", "--offline"]))
                delays[kind] += [seconds_of(editor.edit_and_wait, buffer) for buffer in buffers]
            completions += [completion_seconds(editor, buffer) for buffer in kinds["KCL code"]]

    table = Table(["From an edit", "Median", "Of a whole `validate`", "Target"])
    base = statistics.median(whole)

    def add(name: str, times: list[float], target: float | None = None) -> float:
        ratio = statistics.median(times) / base
        wanted = "" if target is None else f"under {target:.2f}"
        table.add(name, duration(statistics.median(times)), f"{ratio:.2f}", wanted, met=not target or ratio < target)
        return ratio

    overall = add("To its diagnostics, in any of the files", list(itertools.chain(*delays.values())), 0.5)
    for kind, times in delays.items():
        add(f"The same in {kind}", times)
    add("To a completion", completions, overall)
    add("A whole `validate`", whole)
    return table.misses


def measure_memory(program: Path, edits: int) -> list[str]:
    table = Table(["Memory", "After 100 edits", f"After {edits:,}", "Ratio", "Target"])
    fields = {"Resident": "VmRSS", "Peak": "VmHWM"}
    sizes = []
    with editing(program) as (editor, kinds):
        turns = itertools.cycle(itertools.chain(*kinds.values()))
        for count in (100, edits - 100):
            for buffer in itertools.islice(turns, count):
                editor.edit_and_wait(buffer)
            sizes.append([editor.megabytes(field) for field in fields.values()])
    for name, early, late in zip(fields, *sizes, strict=True):
        table.add(
            name, f"{early:.0f} MB", f"{late:.0f} MB", f"{late / early:.2f}", "at most 1.5", met=late <= 1.5 * early
        )
    return table.misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", type=Path, required=True, help="the reference workload's folder")
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build/crosscheck")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--edits", type=int, default=10_000, help="for the memory; 0 leaves that out")
    args = parser.parse_args()
    program = args.program.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(args.workload, Path(scratch, "workload"))
        with contextlib.chdir(Path(scratch, "workload")):
            misses = measure_delays(program, args.rounds) if args.rounds else []
            print()
            misses += measure_memory(program, args.edits) if args.edits else []
    sys.exit(f"Missed: {'; '.join(misses)}" if misses else 0)


if __name__ == "__main__":
    main()
