#!/usr/bin/env python3
"""Gives crosscheck inputs that are past its limits, and prints the processor time and memory of each refusal.

Exits 1 unless each is refused within one second and 512 MB, with a message that names the limit and the place.
"""

import argparse
import gzip
import hashlib
import json
import os
import re
import resource
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

TIME_LIMIT_SECONDS = 1.0
MEMORY_LIMIT_MB = 512
MIB = 1 << 20
# A miss is stopped here, so that it cannot take the machine down.
KILL_AFTER_SECONDS = 4
KILL_ABOVE_BYTES = 4096 * MIB


@dataclass
class Case:
    name: str
    arguments: list[str]
    # Patterns that the output must hold.
    expected: list[str]
    # A number stands for a sparse file of that size.
    files: dict[str, str | int] = field(default_factory=dict)
    stdin: str = os.devnull


def kcl_case(name: str, code: str, expected: str = "limit") -> Case:
    return Case(f"kcl: {name}", ["kcl", "run", "main.k"], [expected, r"main\.k:\d+"], {"main.k": code + "\n"})


def kcl_cases() -> Iterator[Case]:
    grow = "_grow = lambda v: any, n: int -> any {{ v if n == 0 else _grow({}, n - 1) }}\n"
    shared = grow.format("[v, v]")
    yield kcl_case("string doubling", grow.format("v + v") + "x = _grow('a', 60)")
    yield kcl_case("list doubling", grow.format("v + v") + "x = _grow([1], 60)")
    yield kcl_case("interpolation doubling", grow.format("'${v}${v}'") + "x = _grow('a', 60)")
    yield kcl_case("repeated string", "x = 'a' * 10000000000")
    yield kcl_case("repeated list", "x = [[1]] * 10000000000")
    yield kcl_case("range", "x = range(10000000000)")
    yield kcl_case("power", "x = 10 ** 1000000000", "overflow")
    yield kcl_case("format width", "x = '{:9999999999}'.format(1)")
    yield kcl_case("10^10 items", "x = [i + j for i in range(100000) for j in range(100000)]")
    yield kcl_case("10^10 turns", "_r = range(100000)\nx = [1 for i in _r for j in _r if i + j < 0]")
    yield kcl_case("10^10 entries", "_r = range(100000)\nx = {'${i}.${j}': 1 for i in _r for j in _r}")
    yield kcl_case("endless recursion", "f = lambda n -> int { f(n + 1) }\nx = f(0)")
    yield kcl_case("2^60 calls", "f = lambda n -> int { 1 if n == 0 else f(n - 1) + f(n - 1) }\nx = f(60)")
    yield kcl_case("endless schema", "schema S:\n    next?: S = S {}\nx = S {}")
    chain = [f"schema S{i + 1}(S{i}):\n    a{i}: int = 1" for i in range(10_000)]
    yield kcl_case("long inheritance", "\n".join(["schema S0:\n    a: int = 1", *chain]))
    yield kcl_case("long inheritance, backwards", "\n".join([*reversed(chain), "schema S0:\n    a: int = 1"]))
    mixins = "".join(f"schema A{i + 1}Mixin:\n    mixin [A{i}Mixin, A{i}Mixin]\n" for i in range(60))
    yield kcl_case(
        "2^60 mixins", f"schema A0Mixin:\n    a: int = 1\n{mixins}schema S:\n    mixin [A60Mixin]\nx = S {{}}"
    )
    yield kcl_case("deep brackets", "x = " + "[" * 100_000, "deep|limit")
    yield kcl_case("long chain", "x = 1" + " + 1" * 100_000, "more than|limit")
    yield kcl_case("2^60 shared parts as the result", shared + "x = _grow(1, 60)")
    for use in ["v == v", "str(v)", "print(v)", "json.encode(v)", "yaml.encode(v)", "isunique([v])", "[v] | [v]"]:
        code = f"import json\nimport yaml\n{shared}x = (lambda v: any -> any {{ {use} }})(_grow(1, 60))"
        yield kcl_case(f"2^60 shared parts in {use}", code)
    yield kcl_case("deep and wide result", grow.format("{a = v}") + "x = _grow('a\\n' * 1000000, 200)")
    yield kcl_case("alias bomb in yaml.decode", f"import yaml\nx = yaml.decode({json.dumps(alias_bomb('a'))})")
    yield Case("kcl: 100 MiB of source", ["kcl", "run", "main.k"], ["limit", r"main\.k:1"], {"main.k": 100 * MIB})
    yield from kcl_loop_cases()


def kcl_loop_cases() -> Iterator[Case]:
    """Each expression is within the limits once, and is repeated 10^10 times."""
    modules = ["base64", "crypto", "json", "regex", "runtime", "template", "yaml"]
    setup = "".join(f"import {module}\n" for module in modules) + (
        "schema S:\n    n: int = 1\n    held?: any\n"
        "_r = range(100000)\n_nested = [_r]\n_s = 'a' * 1000000\n_t = 'a' * 1000000\n_u = 'é' * 100000\n"
        "_near = 'a' * 10000 + 'b'\n_d = {a = 1}\n_json = str(_r)\n_some = _r[:10000]\n"
    )
    for work in [
        "S {}",
        "S {held = _nested}",
        "_nested == _nested",
        "-1 in _r",
        "_s == _t",
        "_near in _s",
        "_s.rfind(_near)",
        "_s.upper()",
        "_s.isalpha()",
        "_s.split('a')",
        "_u.strip(_s)",
        "_u[5]",
        "_d[_s]",
        "sorted(_r, reverse = True)",
        "sum(_r)",
        "max(_r)",
        "isunique(_r)",
        "zip(_r, _r)",
        "str(_r)",
        "'{:999999}'.format(1)",
        "{l = _some, l[0] += _some}",
        "json.encode(_r)",
        "json.validate(_json)",
        "yaml.encode(_s)",
        "yaml.validate(_json)",
        "base64.encode(_s)",
        "crypto.sha512(_s)",
        "template.execute('{{#each r}}{{this}}{{/each}}', {r = _some})",
        "runtime.catch(lambda { assert False })",
        "regex.match('a', 'a{999}b{999}${j}')",
        "regex.compile('(a{999}){${j}}')",
        "regex.findall(_s, 'a')",
        "regex.match(_json, '[0-4].{900}x')",
        "regex.match('a' * 24 + 'cb', r'^(a|aa)+\\1b')",
        "regex.match(_s, '(?=a)[ab]*[cd]')",
    ]:
        yield kcl_case(f"loop of {work}", f"{setup}x = [1 for i in _r for j in _r if typeof({work}) == '']")


def template_case(name: str, text: str) -> Case:
    step = {
        "step": "template",
        "functionRef": {"name": "templates"},
        "input": {
            "apiVersion": "gotemplating.fn.crossplane.io/v1beta1",
            "kind": "GoTemplate",
            "source": "Inline",
            "inline": {"template": text},
        },
    }
    composite = {"apiVersion": "example.org/v1", "kind": "XApp"}
    documents = {
        "xr.yaml": {**composite, "metadata": {"name": "demo"}},
        "composition.yaml": {
            "apiVersion": "apiextensions.crossplane.io/v1",
            "kind": "Composition",
            "metadata": {"name": "apps"},
            "spec": {"compositeTypeRef": composite, "mode": "Pipeline", "pipeline": [step]},
        },
        "functions.yaml": {
            "apiVersion": "pkg.crossplane.io/v1",
            "kind": "Function",
            "metadata": {"name": "templates"},
            "spec": {"package": "example.com/function-go-templating:v0.11.0"},
        },
    }
    files: dict[str, str | int] = {path: json.dumps(document, indent=1) for path, document in documents.items()}
    return Case(f"template: {name}", ["render", *files, "--offline"], ["limit", r"composition\.yaml:\d+"], files)


def template_cases() -> Iterator[Case]:
    yield template_case("until", "{{until 10000000000}}")
    yield template_case("repeat", '{{repeat 10000000000 "a"}}')
    yield template_case("10^10 turns", "{{range 10000000000}}{{end}}")
    yield template_case("10^10 writes", "{{range 10000000000}}{{.}}{{end}}")
    yield template_case("endless recursion", '{{define "t"}}{{template "t"}}{{end}}{{template "t"}}')
    twice = '{{template "t" (sub . 1)}}' * 2
    yield template_case("2^60 calls", '{{define "t"}}{{if .}}' + twice + '{{end}}{{end}}{{template "t" 60}}')
    yield template_case("string doubling", '{{$s := "a"}}{{range 60}}{{$s = print $s $s}}{{end}}')
    yield template_case("list doubling", "{{$l := list 1}}{{range 60}}{{$l = concat $l $l}}{{end}}")
    yield template_case("deep blocks", "{{if 1}}" * 100_000)
    for use in ["$v", "toJson $v", "toYaml $v", "deepEqual $v $v", "deepCopy $v"]:
        yield template_case(
            f"2^60 shared parts in {use}", "{{$v := 1}}{{range 60}}{{$v = list $v $v}}{{end}}{{" + use + "}}"
        )
    yield template_case("alias bomb in fromYaml", "{{fromYaml `" + alias_bomb("a") + "`}}")
    setup = (
        '{{$s := repeat 1000000 "a"}}{{$near := print (repeat 10000 "a") "b"}}{{$l := until 100000}}'
        "{{$nested := list $l}}{{$json := toJson $l}}{{$d := dict $s 1}}{{$kept := dict}}"
    )
    for work in [
        "add . 1",
        'semverCompare ">=1.2" "1.4.0"',
        'date "2006-01-02" .',
        'printf "%999999d" 1',
        "contains $near $s",
        "upper $s",
        "snakecase $s",
        "shuffle $s",
        "sha512sum $s",
        "trimAll $s $s",
        "uniq $l",
        "sortAlpha $l",
        "deepEqual $nested $nested",
        "toJson $l",
        "toYaml $l",
        "fromJson $json",
        "fromYaml $json",
        "set $kept (print .) (until 100000)",
        'set $kept (print .) (splitList "," $json)',
        "set $kept (print .) (deepCopy $d)",
        'regexMatch (print "a{999}b{999}" .) "a"',
        'regexMatch "[0-4].{900}x" $json',
        'regexFindAll "a" $s -1',
    ]:
        yield template_case(f"loop of {work}", setup + "{{range 10000000000}}{{$_ := " + work + "}}{{end}}")


def cel_case(name: str, rule: str, expected: str = "limit|too many steps|too large|more than") -> Case:
    numbers = {"type": "array", "items": {"type": "integer"}}
    properties = {"l": numbers, "nested": {"type": "array", "items": numbers}, "s": {"type": "string"}}
    spec = {"type": "object", "properties": properties, "x-kubernetes-validations": [{"rule": rule}]}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.org"},
        "spec": {
            "group": "example.org",
            "names": {"kind": "Thing", "plural": "things"},
            "scope": "Cluster",
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
    values = list(range(30_000))
    thing = {
        "apiVersion": "example.org/v1",
        "kind": "Thing",
        "metadata": {"name": "thing"},
        "spec": {"l": values, "nested": [values], "s": "a" * 1_000_000},
    }
    files: dict[str, str | int] = {"crd.yaml": json.dumps(definition), "thing.yaml": json.dumps(thing)}
    return Case(f"cel: {name}", ["schema", "check", *files, "--offline"], [expected, r"(crd|thing)\.yaml:\d+"], files)


def cel_cases() -> Iterator[Case]:
    yield cel_case("nested comprehensions", "self.l.all(a, self.l.all(b, self.l.all(c, a + b + c >= 0)))")
    yield cel_case("free turns", "self.l.all(a, self.l.filter(b, false) == [])")
    yield cel_case("range", "lists.range(10000000000).size() > 0")
    yield cel_case("string doubling", "['a']" + ".map(s, s + s)" * 60 + ".size() > 0")
    yield cel_case("2^60 shared parts", "[dyn(1)]" + ".map(x, dyn([x, x]))" * 60 + ".size() > 0")
    yield cel_case("replace", "self.s.replace('a', self.s) != ''")
    yield cel_case("split", "(self.s + self.s + self.s + self.s).split('').size() > 0")
    yield cel_case("pairs", "self.l.distinct().size() > 0")
    yield cel_case("deep brackets", "(" * 40_000 + "true" + ")" * 40_000)
    for work in [
        "size(self.s) > 0",
        "self.s.charAt(999999) == 'a'",
        "self.nested == self.nested",
        "self.nested.flatten().size() > 0",
        "!'a'.matches('a{999}b{999}' + string(i))",
    ]:
        yield cel_case(f"loop of {work}", f"self.l.all(j, self.l.all(i, {work}))")


def alias_bomb(leaf: str) -> str:
    levels = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]" for level in range(1, 10)]
    return "\n".join([f"a0: &a0 {leaf}", *levels, ""])


def document_cases() -> Iterator[Case]:
    def case(name: str, text: str) -> Case:
        return Case(f"document: {name}", ["lint", "in.yaml"], ["limit", r"in\.yaml:\d+"], {"in.yaml": text})

    yield case("alias bomb", alias_bomb("a"))
    yield case("alias bomb of long strings", alias_bomb("a" * MIB))
    merges = [f"a{level}: &a{level} {{x: {{<<: *a{level - 1}}}, y: {{<<: *a{level - 1}}}}}" for level in range(1, 60)]
    yield case("merge key bomb", "\n".join(["a0: &a0 {k: v}", *merges]))
    yield case("deep YAML", "a: " + "[" * MIB)
    yield case("deep block YAML", "- " * MIB)
    yield case("deep JSON", '{"a":' * 100_000 + "1" + "}" * 100_000)
    yield Case("document: 1 GiB file", ["lint", "in.yaml"], ["limit", r"in\.yaml"], {"in.yaml": 1024 * MIB})
    for command in [["lint"], ["inspect"], ["drift", "-f"], ["kcl", "run"]]:
        yield Case(
            f"document: endless input to {' '.join(command)}", [*command, "-"], ["limit|larger than"], stdin="/dev/zero"
        )


def tar_header(name: str, size: int) -> bytes:
    entry = tarfile.TarInfo(name)
    entry.size = size
    return gzip.compress(entry.tobuf())


class HostileServer(BaseHTTPRequestHandler):
    """A registry of bombs. Any other path has an endless body."""

    # Compressed streams can be joined, so no bomb is ever whole in this process.
    zeros = gzip.compress(bytes(MIB))
    layers = {
        "one-file": tar_header("a.k", 1500 * MIB) + zeros * 1500,
        "many-files": (tar_header("a.k", 50 * MIB) + zeros * 50) * 100,
        "many-entries": gzip.compress(tarfile.TarInfo("a.k").tobuf() * 1000) * 1000,
    }

    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        match = re.match(r"/v2/([\w-]+)/(manifests|blobs)/", self.path)
        if not match or match[1] not in self.layers:
            try:
                while True:
                    self.wfile.write(b" " * MIB)
            except OSError:
                return
        layer = self.layers[match[1]]
        descriptor = {
            "mediaType": "application/vnd.oci.image.layer.v1.tar",
            "digest": "sha256:" + hashlib.sha256(layer).hexdigest(),
            "size": len(layer),
        }
        manifest = {"schemaVersion": 2, "config": descriptor, "layers": [descriptor]}
        self.wfile.write(layer if match[2] == "blobs" else json.dumps(manifest).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def network_cases(address: str) -> Iterator[Case]:
    for name in [*HostileServer.layers, "endless-manifest"]:
        yield Case(f"registry: {name}", ["kcl", "run", f"oci://{address}/{name}", "--tag", "1"], ["more than|larger"])
    location = f"http://{address}/{{{{.ResourceKind}}}}.json"
    files: dict[str, str | int] = {"in.yaml": "apiVersion: example.org/v1\nkind: Thing\nmetadata: {name: a}\n"}
    yield Case("http: endless schema", ["schema", "check", "in.yaml", "--schema-location", location], ["larger"], files)


def restrain() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (KILL_AFTER_SECONDS, KILL_AFTER_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (KILL_ABOVE_BYTES, KILL_ABOVE_BYTES))


def run(binary: Path, case: Case, folder: Path) -> tuple[float, float, int, str]:
    """Seconds of processor time, peak megabytes, exit status and output."""
    for name, content in case.files.items():
        with (folder / name).open("w") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content)
    with open(case.stdin, "rb") as stdin, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [str(binary), *case.arguments],
            cwd=folder,
            env={"HOME": str(folder), "PATH": os.defpath},
            stdin=stdin,
            stdout=output,
            stderr=output,
            preexec_fn=restrain,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read(MIB).decode(errors="replace")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, process.returncode, text


def is_refused_in_time(binary: Path, case: Case) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes, status, output = run(binary, case, Path(folder))
    misses = []
    if seconds > TIME_LIMIT_SECONDS:
        misses.append("too slow")
    if megabytes > MEMORY_LIMIT_MB:
        misses.append("too large")
    if status not in (1, 2) or not all(re.search(pattern, output) for pattern in case.expected):
        misses.append(f"status {status}: {output[:200]!r}")
    verdict = "  MISS: " + ", ".join(misses) if misses else ""
    print(f"{seconds:5.2f} s {megabytes:5.0f} MB  {case.name}{verdict}", flush=True)
    return not misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="an optimised crosscheck")
    parser.add_argument("--only", default="", metavar="PATTERN", help="run the cases whose names match")
    options = parser.parse_args()

    server = ThreadingHTTPServer(("127.0.0.1", 0), HostileServer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    groups: list[Callable[[], Iterator[Case]]] = [
        kcl_cases,
        template_cases,
        cel_cases,
        document_cases,
        lambda: network_cases(f"127.0.0.1:{server.server_port}"),
    ]
    cases = (case for group in groups for case in group() if re.search(options.only, case.name))
    results = [is_refused_in_time(options.binary.resolve(), case) for case in cases]
    print(f"{sum(results)} of {len(results)} refused within {TIME_LIMIT_SECONDS:.0f} s and {MEMORY_LIMIT_MB} MB")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
