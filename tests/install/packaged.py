"""What the tests of a release share."""

import contextlib
import platform
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PACKAGES = SOURCE / "build/packages"
PROGRAM = PACKAGES / f"crosscheck-{platform.system().lower()}-{platform.machine()}"


@contextlib.contextmanager
def serving(server: socketserver.BaseServer) -> Iterator[None]:
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="a release ") as folder:
        yield Path(folder)
