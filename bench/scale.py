#!/usr/bin/env python3
"""Measures how time and memory grow with ten times the input, and what a second core gives.

Exits 1 if a target is missed.
"""

import argparse
import functools
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import manifests
from editor import Buffer, Editor
from measure import Command, Table, duration, median_seconds, output_of, peak_megabytes, running

GROWTH = 10
TWO_CORE_TARGET = 1.7
LINT_MEGABYTES = 200

# Each writes an input of a size into a new folder, and gives the arguments and a text that the output must hold.
Case = Callable[[Path, int], tuple[Command, str]]


def xrs(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_platform_with_xrs(folder / "platform", size)
    return ["validate", "--offline", folder / "platform"], "PASS"


def modules(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_platform_with_modules(folder / "platform", size)
    return ["validate", "--offline", folder / "platform"], "PASS"


def kcl_lines(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_kcl_lines(folder / "main.k", size)
    return ["kcl", "run", folder / "main.k"], f"web-{size // 10 - 1}"


def list_appends(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_kcl_appends(folder / "main.k", size)
    return ["kcl", "run", folder / "main.k"], f"item-{size - 1}"


def crds(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_managed_resources(folder / "crds.yaml", folder / "resources", size, size, files=10)
    return ["schema", "check", "--offline", folder / "crds.yaml", folder / "resources"], f"Total {size} resources: 0"


def cross_object_rules(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_applications(folder / "all.yaml", size // 6)
    return ["lint", "--only=*", folder / "all.yaml"], f"{size} objects"


def tests(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_platform_with_tests(folder / "platform", size)
    return ["test", "--offline", folder / "platform"], f"{size} passed"


def flux_tree(folder: Path, size: int) -> tuple[Command, str]:
    manifests.write_flux_tree(folder / "fleet", size)
    return ["validate", "--offline", folder / "fleet"], f"{size + 1} builds"


CASES: dict[str, tuple[Case, int]] = {
    "XRs": (xrs, 200),
    "Modules": (modules, 50),
    "KCL lines": (kcl_lines, 5_000),
    "List appends": (list_appends, 2_000),
    "CRDs": (crds, 200),
    "Objects under cross-object rules": (cross_object_rules, 1_200),
    "Tests": (tests, 100),
    "Flux Kustomizations, with their builds cached": (flux_tree, 50),
}
PARALLEL = ("XRs", "Modules")


def prepare(binary: Path, scratch: Path, case: Case, size: int) -> Command:
    folder = scratch / f"{case.__name__}-{size}"
    folder.mkdir()
    arguments, expected = case(folder, size)
    if expected not in output_of([binary, *arguments]):
        sys.exit(f"{case.__name__} at {size}: the output lacks `{expected}`")
    return [binary, *arguments]


def add_growth(table: Table, name: str, size: int, seconds: list[float], megabytes: list[float]) -> None:
    (before, after), (least, most) = seconds, megabytes
    table.add(
        name,
        f"{size:,} to {GROWTH * size:,}",
        f"{duration(before)} to {duration(after)}",
        f"{after / before:.1f}",
        f"{least:.0f} to {most:.0f} MB",
        f"{most / least:.1f}",
        met=max(after / before, most / least) <= GROWTH,
    )


def add_editor_growth(table: Table, binary: Path, scratch: Path, rounds: int) -> None:
    """From an edit of one module to its diagnostics, in the repositories that the row of modules wrote."""
    size = CASES["Modules"][1]
    folders = [scratch / f"modules-{count}/platform" for count in (size, GROWTH * size)]
    editors = [Editor(binary, folder) for folder in folders]
    with editors[0].server, editors[1].server:
        edits = []
        for editor, folder in zip(editors, folders, strict=True):
            buffer = Buffer(next(folder.glob("apis/store0/**/main.k")))
            editor.open(buffer)
            edits.append(functools.partial(editor.edit_and_wait, buffer))
        seconds = median_seconds(3 * rounds, *edits)
        add_growth(table, "Modules, for one edit in the editor", size, seconds, [e.megabytes("VmHWM") for e in editors])


def compare_cores(rounds: int, commands: dict[str, Command]) -> Table:
    table = Table(["Input", "One core", "Two cores", "Two separate runs at once", "Ratio"])
    first, second = sorted(os.sched_getaffinity(0))[:2]
    for name, command in commands.items():
        on_first, on_second, on_both = (
            ["/usr/bin/taskset", "-c", str(cores), *command] for cores in (first, second, f"{first},{second}")
        )
        one, two, pair = median_seconds(rounds, running(on_first), running(on_both), running(on_first, on_second))
        cells = [name, duration(one), duration(two), f"{2 * one / pair:.2f}", f"{one / two:.2f}"]
        table.add(*cells, met=one / two >= min(TWO_CORE_TARGET, 0.95 * 2 * one / pair))
    return table


def lint_memory(command: Command) -> Table:
    table = Table(["Format of `lint`", "Peak memory"])
    for name in ("text", "json", "sarif"):
        megabytes = peak_megabytes([*command, "--format", name])
        table.add(name, f"{megabytes:.0f} MB", met=megabytes <= LINT_MEGABYTES)
    return table


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=Path("build/crosscheck"))
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    growth = Table(["Input", "Sizes", "Time", "Ratio", "Peak memory", "Ratio"])
    largest: dict[str, Command] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CROSSCHECK_CACHE_DIR"] = f"{scratch}/cache"
        for name, (case, size) in CASES.items():
            small, large = (prepare(args.binary.resolve(), Path(scratch), case, n) for n in (size, GROWTH * size))
            seconds = median_seconds(args.rounds, running(small), running(large))
            add_growth(growth, name, size, seconds, [peak_megabytes(small), peak_megabytes(large)])
            largest[name] = large
        add_editor_growth(growth, args.binary.resolve(), Path(scratch), args.rounds)
        print()
        cores = compare_cores(args.rounds, {name: largest[name] for name in PARALLEL})
        print()
        memory = lint_memory(largest["Objects under cross-object rules"])
    return 1 if growth.misses or cores.misses or memory.misses else 0


if __name__ == "__main__":
    sys.exit(main())
