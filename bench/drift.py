#!/usr/bin/env python3
"""Streams managed resources through `crosscheck drift` and `jq -c .`, and compares time and memory.

Exits 1 unless, on JSON, crosscheck is faster than jq and stays under 100 MB.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MEMORY_LIMIT_MB = 100
DRIFTED_ONE_IN = 20


def resource(index: int) -> dict[str, Any]:
    """An IAM role as provider-aws reports it: a respelt policy, defaults in a list, and computed fields."""
    name = f"role-{index}"
    policy = {
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
    }
    tags = {"team": f"team-{index % 50}", "environment": "production", "crossplane-name": name}
    desired = {"assumeRolePolicy": json.dumps(policy, indent=2), "maxSessionDuration": 3600, "path": "/", "tags": tags}
    observed = {
        **desired,
        "assumeRolePolicy": json.dumps(policy, sort_keys=True, separators=(",", ":")),
        "arn": f"arn:aws:iam::111122223333:role/{name}",
        "id": name,
        "inlinePolicy": [{"name": "logs", "policy": ""}],
        "tagsAll": tags,
    }
    if index % DRIFTED_ONE_IN == 0:
        observed["tags"] = {**tags, "environment": "staging"}
    conditions = [
        {"type": kind, "status": "True", "reason": reason, "lastTransitionTime": "2026-01-01T00:00:00Z"}
        for kind, reason in (("Ready", "Available"), ("Synced", "ReconcileSuccess"))
    ]
    return {
        "apiVersion": "iam.aws.upbound.io/v1beta1",
        "kind": "Role",
        "metadata": {"name": name, "generation": 1, "annotations": {"crossplane.io/external-name": name}},
        "spec": {"forProvider": {**desired, "inlinePolicy": [{"name": "logs"}]}, "managementPolicies": ["*"]},
        "status": {"atProvider": observed, "conditions": conditions},
    }


def write_input(path: Path, shape: str, count: int) -> None:
    with path.open("w") as out:
        out.write('{"apiVersion": "v1", "items": [\n' if shape == "list" else "")
        for index in range(count):
            out.write(("," if shape == "list" and index else "") + json.dumps(resource(index)) + "\n")
        out.write('], "kind": "List"}\n' if shape == "list" else "")


def measure(command: list[str], source: Path, output: Path) -> tuple[float, float]:
    """Seconds and peak megabytes, with `source` piped in."""
    with output.open("wb") as out, subprocess.Popen(["cat", str(source)], stdout=subprocess.PIPE) as feeder:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=feeder.stdout, stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed")
    return seconds, usage.ru_maxrss / 1024


def check_summary(report: Path, count: int) -> None:
    with report.open("rb") as text:
        text.seek(-min(1000, report.stat().st_size), os.SEEK_END)
        summary = json.loads(b"{" + text.read().splitlines()[-1])["summary"]
    if (summary["resources"], summary["drifted"]) != (count, len(range(0, count, DRIFTED_ONE_IN))):
        sys.exit(f"wrong result: {summary}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", default="build/crosscheck")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    args = parser.parse_args()
    drift = [args.binary, "drift", "-f", "-"]
    commands = {"jq -c .": ["jq", "-c", "."], "drift": drift, "drift --format json": [*drift, "--format", "json"]}
    passed = True
    print("| Input | Command | Seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "input"), Path(scratch, "output")
        for shape in ("lines", "list"):
            write_input(source, shape, args.count)
            results = {
                name: min(measure(command, source, output) for _ in range(args.runs))
                for name, command in commands.items()
            }
            check_summary(output, args.count)
            for name, (seconds, megabytes) in results.items():
                size = source.stat().st_size / 1e6
                print(f"| JSON {shape}, {size:.0f} MB | `{name}` | {seconds:.2f} | {megabytes:.0f} |", flush=True)
            jq_seconds = results.pop("jq -c .")[0]
            passed &= all(seconds < jq_seconds and peak < MEMORY_LIMIT_MB for seconds, peak in results.values())
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
