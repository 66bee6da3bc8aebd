#!/usr/bin/env python3
"""How much a function's cached image adds to a render, beside the time that its program takes to start."""

import argparse
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

ALLOWANCE = 0.050


def seconds_to_listen(program: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    start = time.perf_counter()
    with subprocess.Popen([program, "--insecure", "--address", f"127.0.0.1:{address[1]}"]) as server:
        while server.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(address) == 0:
                    elapsed = time.perf_counter() - start
                    server.kill()
                    return elapsed
            time.sleep(0.001)
    sys.exit("the program did not listen")


def seconds_to_run(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=3, help="an XR, a composition of one built-in step, and its Function")
    parser.add_argument("--program", type=Path, required=True, help="the entrypoint of that Function's image")
    parser.add_argument("--crosscheck", default="build/crosscheck")
    parser.add_argument("--rounds", type=int, default=31)
    args = parser.parse_args()
    plain = [args.crosscheck, "render", *args.files]
    with_image = [*plain, "--verify", "--allow-functions"]
    seconds_to_run(with_image)
    rounds = [
        (seconds_to_run(with_image), seconds_to_run(plain), seconds_to_listen(args.program)) for _ in range(args.rounds)
    ]
    sandboxed, built_in, start_up = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"The image adds {1000 * (sandboxed - built_in):.0f} ms; its program starts in {1000 * start_up:.0f} ms.")
    return 0 if sandboxed - built_in < start_up + ALLOWANCE else 1


if __name__ == "__main__":
    sys.exit(main())
