"""Timing and peak memory of whole processes, and the table of ratios."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]


def has_failed(command: Command, status: int) -> bool:
    """Findings are no failure. They give status 1, but for Datree's 2."""
    return status not in (0, 2 if Path(command[0]).name == "datree" else 1)


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if has_failed(command, done.returncode):
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def run_together(*commands: Command) -> None:
    """Starts the commands at once, without output, and waits for them."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    environment = dict(os.environb)
    children = [os.posix_spawn(command[0], tuple(command), environment, file_actions=quiet) for command in commands]
    for child, command in zip(children, commands, strict=True):
        if has_failed(command, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])):
            sys.exit(f"{command[0]} failed")


def running(*commands: Command) -> Callable[[], None]:
    return lambda: run_together(*commands)


def median_seconds(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def peak_megabytes(command: Command) -> float:
    """Through GNU time, since a child of this process would count Python's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as report:
        run_together(["/usr/bin/time", "--quiet", "--format=%M", f"--output={report.name}", *command])
        return int(report.read()) / 1024


def require_agreement(what: str, theirs: object, ours: object) -> None:
    if not theirs or theirs != ours:
        sys.exit(f"The results of {what} differ or are empty.\nTheirs: {theirs!r:.2000}\nOurs: {ours!r:.2000}")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


@dataclass
class Table:
    """Markdown rows, printed as they are measured."""

    columns: Sequence[str]
    misses: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        print(f"| {' | '.join(self.columns)} |\n{'|---' * len(self.columns)}|", flush=True)

    def add(self, *cells: str, met: bool = True) -> None:
        print(f"| {' | '.join(cells)}{'' if met else ' **missed**'} |", flush=True)
        if not met:
            self.misses.append(cells[0])
