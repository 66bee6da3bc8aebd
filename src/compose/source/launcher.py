"""Serves a Python function inside crosscheck's sandbox, and says which line raised an exception.

Its argument is `PythonProgram::entry`. The function's requirements are in /packages. Its own folder is
/src/0/function, and those of the repository's packages that it depends on are /src/1/function and so on.
"""

import errno
import importlib
import importlib.machinery
import inspect
import json
import os
import site
import socket
import sys
import tomllib
import traceback
import types
from collections.abc import Callable
from typing import Any

ADDRESS = "127.0.0.1:9443"
SCRIPT = "<string>"
OWN = "/src/0/function"
LONGEST_MESSAGE = 600  # It travels in a gRPC trailer, escaped twice.


def is_from_sandbox(error: BaseException | None) -> bool:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, (ConnectionError, socket.gaierror)):
            return True
        if isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.EROFS):
            return True
        error = error.__cause__ or error.__context__
    return False


def describe(error: BaseException, excuse: str | None = None) -> str:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
        message = error.msg
    own = [frame for frame in frames if frame[0].startswith("/src/0/")]
    own = own or [frame for frame in frames if frame[0] == SCRIPT]
    file, line = own[-1] if own else ("", 0)
    if is_from_sandbox(error):
        excuse = "in a sandbox with no network and no file to write"
    if isinstance(error, KeyError) and os.path.basename(frames[-1][0]) in ("<frozen os>", "os.py"):
        excuse = "in a sandbox with none of its pod's variables"
    raised = f"{type(error).__name__}: {' '.join(message.split())}"[:LONGEST_MESSAGE]
    return json.dumps({"raised": raised, "file": file, "line": line, "excuse": excuse}, ensure_ascii=False)


class Reporting:
    """Wraps a function, so that an exception reaches crosscheck with its place."""

    def __init__(self, function: Any) -> None:
        self.function = function

    async def RunFunction(self, request: Any, context: Any) -> Any:
        import grpc

        try:
            reply = self.function.RunFunction(request, context)
            return await reply if inspect.isawaitable(reply) else reply
        except grpc.aio.AbortError:
            raise
        except Exception as error:
            # Its image may have a module, or a Python, that we lack.
            is_uncertain = isinstance(error, ModuleNotFoundError) or isinstance(self.function, Unloadable)
            excuse = f"with Python {sys.version.split()[0]} and the packages that it declares" if is_uncertain else None
            await context.abort(grpc.StatusCode.UNKNOWN, describe(error, excuse))


class Unloadable:
    def __init__(self, error: Exception) -> None:
        self.error = error

    def RunFunction(self, _request: Any, _context: Any) -> Any:
        raise self.error


class Composing:
    """Calls the `compose` of a module, which fills in the response."""

    def __init__(self, load: Callable[[Any], types.ModuleType], *, awaits: bool) -> None:
        self.load = load
        self.awaits = awaits

    async def RunFunction(self, request: Any, _context: Any) -> Any:
        from crossplane.function import response

        reply = response.to(request)
        module = self.load(request)
        found = [getattr(module, name) for name in ("compose", "operate") if hasattr(module, name)]
        if len(found) != 1:
            response.fatal(reply, "the code must define either `compose` or `operate`")
        elif self.awaits and inspect.iscoroutinefunction(found[0]):
            await found[0](request, reply)
        else:
            found[0](request, reply)
        return reply


def load_script(request: Any) -> types.ModuleType:
    module = types.ModuleType("script")
    exec(request.input["script"], module.__dict__)
    return module


class WheelFinder:
    """Finds only those modules at the top of the function's folder that its wheel would hold."""

    def __init__(self, entry: str) -> None:
        with open(f"{OWN}/pyproject.toml", encoding="utf-8-sig", errors="replace") as file:
            tool = tomllib.loads(file.read()).get("tool", {})
        build = tool.get("hatch", {}).get("build", {})
        wheel = build | build.get("targets", {}).get("wheel", {})
        self.names = {entry.replace(":", ".").split(".")[0], *map(os.path.basename, wheel.get("packages", []))}
        self.has_patterns = "setuptools" in tool or any("include" in key for key in wheel)

    def find_spec(self, name: str, path: Any, _target: Any = None, /) -> importlib.machinery.ModuleSpec | None:
        if path is not None or not (self.has_patterns or name in self.names):
            return None
        return importlib.machinery.PathFinder.find_spec(name, [OWN])


def run(entry: str, serve: Callable[[Any], None]) -> None:
    if entry in ("script", "plain-script"):
        serve(Composing(load_script, awaits=entry == "script"))
    elif entry == "module":
        sys.path.insert(0, "/src/0")
        main = importlib.import_module("function.main")
        serve(Composing(lambda _: main, awaits=True))
    else:
        module, _, name = entry.partition(":")
        sys.meta_path.append(WheelFinder(entry))
        sys.argv = ["function", "--insecure"]
        getattr(importlib.import_module(module), name)()


def launch(entry: str) -> None:
    for index in sorted(os.listdir("/src"), key=int) if os.path.isdir("/src") else []:
        folder = f"/src/{index}/function"
        sys.path += [f"{folder}/src"] if folder == OWN else [folder, f"{folder}/src"]
    site.addsitedir("/packages")
    from crossplane.function import runtime

    sdk_serve = runtime.serve
    runtime.serve = lambda function, *others, **named: sdk_serve(Reporting(function), *others, **named)

    def serve(function: Any) -> None:
        runtime.serve(function, ADDRESS, creds=None, insecure=True)

    try:
        run(entry, serve)
    except Exception as error:
        serve(Unloadable(error))


launch(sys.argv[1])
