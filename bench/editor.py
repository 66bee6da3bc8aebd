"""A client of the language server, which opens and edits files as an editor does."""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Message = dict[str, Any]


@dataclass
class Buffer:
    """An open file, in which each edit writes a new remark at the top and so moves all that follows."""

    path: Path
    version: int = 0

    @property
    def uri(self) -> str:
        return self.path.resolve().as_uri()


class Editor:
    def __init__(self, program: Path, folder: Path) -> None:
        self.server = subprocess.Popen(
            [program, "lsp", "--offline"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.ids = itertools.count(1)
        self.diagnostics: dict[str, list[Message]] = {}
        self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Message) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def wait_for(self, fits: Callable[[Message], bool]) -> Message:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            message: Message = json.loads(self.server.stdout.read(int(header.split()[1])))
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if fits(message):
                return message
        sys.exit("The server has ended.")

    def request(self, method: str, params: Message) -> Any:
        number = next(self.ids)
        self.send({"id": number, "method": method, "params": params})
        return self.wait_for(lambda message: message.get("id") == number)["result"]

    def await_diagnostics(self, buffer: Buffer) -> None:
        wanted = {"uri": buffer.uri, "version": buffer.version}
        self.wait_for(lambda message: wanted.items() <= message.get("params", {}).items())

    def open(self, buffer: Buffer) -> None:
        document = {"uri": buffer.uri, "version": buffer.version, "text": buffer.path.read_text()}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.await_diagnostics(buffer)

    def edit(self, buffer: Buffer) -> None:
        replaced = {"start": {"line": 0, "character": 0}, "end": {"line": min(buffer.version, 1), "character": 0}}
        buffer.version += 1
        document = {"uri": buffer.uri, "version": buffer.version}
        change = {"range": replaced, "text": f"# edit {buffer.version}\n"}
        self.send(
            {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [change]}}
        )

    def edit_and_wait(self, buffer: Buffer) -> None:
        self.edit(buffer)
        self.await_diagnostics(buffer)

    def megabytes(self, field: str) -> float:
        lines = Path(f"/proc/{self.server.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024
