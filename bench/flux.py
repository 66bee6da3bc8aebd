#!/usr/bin/env python3
"""Times `validate --offline` of a Flux repository beside another build of crosscheck. See docs/benchmarks.md."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Table, duration, median_seconds, run_together


def validating(program: Path, repository: Path, cache: str | None) -> Callable[[], None]:
    """With no cache, each run gets an empty one."""

    def run() -> None:
        with tempfile.TemporaryDirectory() as empty:
            os.environ["CROSSCHECK_CACHE_DIR"] = cache or empty
            run_together([program, "validate", "--offline", repository])

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--before", type=Path, required=True, help="the crosscheck to compare with")
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build" / "crosscheck")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        warm = validating(arguments.program, arguments.repository, cache)
        warm()
        before, *ours = median_seconds(
            arguments.rounds,
            validating(arguments.before, arguments.repository, None),
            validating(arguments.program, arguments.repository, None),
            warm,
        )
    table = Table(["Cache", "Before", "Now", "Ratio"])
    for name, seconds in zip(["Empty", "Filled"], ours, strict=True):
        table.add(name, duration(before), duration(seconds), f"{before / seconds:.1f}", met=before >= 3 * seconds)


if __name__ == "__main__":
    main()
