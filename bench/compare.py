#!/usr/bin/env python3
"""Times crosscheck against the tools that it replaces, after checking that their results agree.

docs/benchmarks.md says how to get the inputs. Run it with a Python that has kcl-lib 0.12.3 and PyYAML.
Exits 1 if a target is missed.
"""

import argparse
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from kcl_lib import api
from manifests import write_json_schemas, write_managed_resources
from measure import (
    Command,
    Table,
    duration,
    median_seconds,
    output_of,
    peak_megabytes,
    require_agreement,
    run_together,
    running,
)

EXAMPLES = {
    "app-basic": "app",
    "app-complete": "app",
    "epi": "epi",
    "sqlinstance-basic": "sql-instance",
    "sqlinstance-complete": "sql-instance",
}
MODULES = ("app", "cloudnativepg", "eks-pod-identity")
MODULE_PREFIX = "oci://ghcr.io/smana/cloud-native-ref/crossplane-"
PORTS = {"function-kcl": 9443, "function-environment-configs": 9444, "function-auto-ready": 9445}
ISOLATED = "CROSSCHECK_BENCH_ISOLATED"
MEMORY_TARGET_MB = 30
START_UP_TARGET = 3


class OfficialKcl:
    """The official engine inside this process, so that it pays for no start-up."""

    def __init__(self, module: Path) -> None:
        self.engine = api.API()
        self.module = module.resolve()
        # The `kcl` command keeps the order of keys in a settings file. The engine's own reader would sort them.
        options = yaml.safe_load((self.module / "settings-example.yaml").read_text())["kcl_options"]
        self.request = api.ExecProgramArgs(
            work_dir=str(self.module),
            k_filename_list=[str(self.module / "main.k")],
            args=[api.Argument(name=option["key"], value=json.dumps(option["value"])) for option in options],
        )

    def run(self) -> str:
        return str(self.engine.exec_program(self.request).yaml_result)

    def format(self, name: str = "main.k") -> str:
        formatted: bytes = self.engine.format_code(
            api.FormatCodeArgs(source=(self.module / name).read_text())
        ).formatted
        return formatted.decode()


def wait_for(port: int) -> None:
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    sys.exit(f"Nothing answers on port {port}.")


@contextlib.contextmanager
def running_functions(tools: Path, kcl_function: Path) -> Iterator[None]:
    """Starts the three functions, and writes `running-functions.yaml`, which points `crossplane render` at them."""
    functions = [found for found in yaml.safe_load_all(Path("functions.yaml").read_text()) if found]
    for function in functions:
        function["metadata"]["annotations"] = {
            "render.crossplane.io/runtime": "Development",
            "render.crossplane.io/runtime-development-target": f"127.0.0.1:{PORTS[function['metadata']['name']]}",
        }
    Path("../running-functions.yaml").write_text(yaml.safe_dump_all(functions))
    sources = [f"--source={MODULE_PREFIX}{name}={Path('kcl', name).resolve()}" for name in MODULES]
    commands: list[Command] = [[sys.executable, kcl_function, f"--port={PORTS['function-kcl']}", *sources]]
    commands += [[tools / name, "--insecure", f"--address=127.0.0.1:{PORTS[name]}"] for name in list(PORTS)[1:]]
    with contextlib.ExitStack() as stack:
        for command in commands:
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        for port in PORTS.values():
            wait_for(port)
        yield


def render_arguments(example: str, functions: str) -> list[str]:
    files = [f"examples/{example}.yaml", f"{EXAMPLES[example]}-composition.yaml", functions]
    return ["render", *files, "--extra-resources", "examples/environmentconfig.yaml"]


class Comparison:
    """Runs in a copy of the workload. Other files go in its parent, where `validate` does not look."""

    def __init__(self, build: Path, tools: Path, rounds: int) -> None:
        self.build = build
        self.crosscheck = build / "crosscheck"
        self.tools = tools
        self.rounds = rounds
        self.table = Table(["Work", "Compared with", "Theirs", "Ours", "Ratio", "Target"])

    def add(self, work: str, rival: str, theirs: float, ours: float, target: float | None) -> None:
        cells = [work, rival, duration(theirs), duration(ours), f"{theirs / ours:.1f}", str(target or "")]
        self.table.add(*cells, met=target is None or theirs / ours >= target)

    def our_json(self, *arguments: str) -> Any:
        return json.loads(output_of([self.crosscheck, *arguments, "--format", "json"]))

    def their_render(self, example: str) -> Command:
        return [self.tools / "crossplane", *render_arguments(example, "../running-functions.yaml")]

    def our_render(self, example: str) -> Command:
        return [self.crosscheck, *render_arguments(example, "functions.yaml"), "--crossplane-version=v2.2", "--offline"]

    def policy_tools(self, file: str) -> list[Command]:
        return [
            [self.tools / "polaris", "audit", "--audit-path", file, "--format", "score"],
            [self.tools / "kube-linter", "lint", file],
            [self.tools / "datree", "test", file, "--no-record", "--skip-validation", "schema"],
        ]

    def validate(self) -> None:
        arguments = ["validate", "--offline", "--crossplane-version=v2.2"]
        report = self.our_json(*arguments, "--upstream-quirks")
        targets, checked = report["targets"], report["checked"]
        require_agreement("counting the objects with a schema", checked["objects"], checked["objectsWithSchema"])
        for example in EXAMPLES:
            rendered = output_of(self.their_render(example))
            require_agreement(f"rendering {example}", rendered, output_of(self.our_render(example)))
            Path(f"../{example}.yaml").write_text(rendered)
            score = int(output_of(self.policy_tools(f"../{example}.yaml")[0]))
            ours = self.our_json("lint", "--upstream-quirks", f"../{example}.yaml")["score"]
            require_agreement(f"scoring {example}", [score], [ours])
        require_agreement("discovery", sorted(EXAMPLES), sorted(Path(target["example"]).stem for target in targets))
        modules = [OfficialKcl(Path("kcl", name)) for name in MODULES]

        def chain() -> None:
            for module in modules:
                for file in module.module.glob("*.k"):
                    module.format(file.name)
                module.run()
            for example in EXAMPLES:
                for command in (self.their_render(example), *self.policy_tools(f"../{example}.yaml")):
                    run_together(command)

        command: Command = [self.crosscheck, "validate", "--offline"]
        one_core: Command = ["/usr/bin/env", "CROSSCHECK_JOBS=1", *command]
        theirs, alone, both = median_seconds(self.rounds, chain, running(one_core), running(command))
        self.add("`validate`", "The whole chain", theirs, both, 200)
        self.add("`validate` on one thread", "The whole chain", theirs, alone, None)
        peak = peak_megabytes(command)
        cells = ["`validate`, peak memory", "", "", f"{peak:.0f} MB", "", f"{MEMORY_TARGET_MB} MB"]
        self.table.add(*cells, met=peak < MEMORY_TARGET_MB)

    def render(self) -> None:
        commands = self.their_render("app-complete"), self.our_render("app-complete")
        require_agreement("render", *map(output_of, commands))
        theirs, ours = median_seconds(4 * self.rounds, *map(running, commands))
        self.add("`render` of `app-complete`", "`crossplane render`", theirs, ours, 30)

    def test(self) -> None:
        tests = [
            {
                "name": f"{example} on port {port}",
                "xr": f"examples/{example}.yaml",
                "set": {"spec.service.port": port},
                "expect": {"resources": [{"kind": "Service", "spec": {"ports": [{"port": port}]}}]},
            }
            for example in ("app-basic", "app-complete")
            for port in range(8000, 8500)
        ]
        file = Path("thousand-tests.yaml")
        file.write_text(yaml.safe_dump({"apiVersion": "test.crosscheck/v1", "kind": "Tests", "tests": tests}))
        require_agreement("the tests that pass", 1000, self.our_json("test", "--offline", str(file))["tests"]["passed"])
        one_render = running(self.their_render("app-complete"))
        theirs, ours = median_seconds(self.rounds, one_render, running([self.crosscheck, "test", "--offline", file]))
        file.unlink()
        self.add("1,000 tests of `app`", "Ten of `crossplane render`", 10 * theirs, ours, 1)

    def kcl(self) -> None:
        official = OfficialKcl(Path("kcl/app"))
        settings = "kcl/app/settings-example.yaml"
        command: Command = [self.crosscheck, "kcl", "run", "kcl/app/main.k", "-Y", settings, "--kcl-version=0.12.3"]
        require_agreement("kcl run", official.run().strip(), output_of(command).strip())
        their_run, our_run, their_format = median_seconds(
            4 * self.rounds, official.run, running(command), official.format
        )
        inside = json.loads(output_of([self.build / "kcl_benchmark", "kcl/app/main.k", settings]))
        require_agreement("evaluation", official.run().strip(), inside["result"].strip())
        require_agreement("formatting", official.format(), inside["formatted"])
        self.add("`kcl run`, the whole process", "The official engine, running", their_run, our_run, 4)
        self.add("One evaluation, to YAML text", "The official engine, running", their_run, inside["evaluate"], 80)
        self.add("Formatting `main.k`", "The official engine, running", their_format, inside["format"], 50)

    def lint(self) -> None:
        rendered = output_of(self.our_render("app-complete"))
        file = "../copies.yaml"
        Path(file).write_text("".join(rendered.replace("image-gallery", f"gallery-{i}") for i in range(100)))
        rival = self.policy_tools(file)[1]
        reports = json.loads(output_of([*rival, "--format", "json"]))["Reports"]
        findings = self.our_json("lint", file)["findings"]
        require_agreement(
            "kube-linter",
            {(f"kube-linter/{report['Check']}", report["Object"]["K8sObject"]["Name"]) for report in reports},
            {(rule, one["object"]["name"]) for one in findings for rule in one["rules"] if "kube-linter/" in rule},
        )
        theirs, ours = median_seconds(2 * self.rounds, running(rival), running([self.crosscheck, "lint", file]))
        self.add("`lint`, three rule sets, 1,500 objects", "kube-linter alone", theirs, ours, 4)

    def schema_check(self) -> None:
        crds, resources = Path("../crds.yaml"), Path("../resources")
        write_managed_resources(crds, resources, kinds=20, count=50_000, files=100)
        write_json_schemas(crds, Path("../schemas"))
        rival: Command = [self.tools / "kubeconform", "-strict", f"-n={os.cpu_count()}", "-schema-location"]
        rival = [*rival, "../schemas/{{.ResourceKind}}.json"]
        arguments = ["schema", "check", str(crds), str(resources), "--offline", "--skip-success-results"]
        require_agreement(
            "schema check",
            {found["name"] for found in json.loads(output_of([*rival, "-output=json", resources]))["resources"]},
            {finding["object"]["name"] for finding in self.our_json(*arguments)["findings"]},
        )
        theirs, ours = median_seconds(3, running([*rival, resources]), running([self.crosscheck, *arguments]))
        self.add("`schema check`, 50,000 resources", "kubeconform", theirs, ours, 5)

    def start_up(self) -> None:
        Path("../one.k").write_text("a = 1\n")
        command: Command = [self.crosscheck, "kcl", "run", "../one.k"]
        empty, ours = median_seconds(50 * self.rounds, running([self.build / "empty_program"]), running(command))
        cells = [duration(empty), duration(ours), f"{ours / empty:.1f} times as long", f"at most {START_UP_TARGET}"]
        self.table.add("`kcl run` of one line", "An empty C++ program", *cells, met=ours <= START_UP_TARGET * empty)


def main() -> int:
    parts = ["validate", "render", "test", "kcl", "lint", "schema_check", "start_up"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", type=Path, required=True, help="the reference workload's folder")
    parser.add_argument("--cache", type=Path, required=True, help="crosscheck's cache, with the workload's schemas")
    parser.add_argument("--tools", type=Path, required=True, help="the folder of the other programs")
    parser.add_argument("--kcl-function", type=Path, required=True, help="a script that serves function-kcl's job")
    parser.add_argument("--build", type=Path, default=Path("build"), help="after `scripts/build benchmarks`")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    if ISOLATED not in os.environ:
        # Datree calls its maker even when told to work offline, so nothing here gets a network.
        script = 'ip link set lo up && exec "$@"'
        isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", sys.executable, *sys.argv]
        os.execvpe(isolated[0], isolated, {**os.environ, ISOLATED: "1"})

    tools, kcl_function = args.tools.resolve(), args.kcl_function.resolve()
    comparison = Comparison(args.build.resolve(), tools, args.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(args.workload, Path(scratch, "workload"))
        for provider in args.workload.resolve().parent.glob("providers/provider-*.yaml"):
            shutil.copy(provider, Path(scratch, "workload"))
        os.environ["CROSSCHECK_CACHE_DIR"] = str(args.cache.resolve())
        Path(scratch, ".datree").mkdir()
        Path(scratch, ".datree/config.yaml").write_text("offline: local\ntoken: none\nclient_id: none\n")
        os.environ["HOME"] = scratch
        with contextlib.chdir(Path(scratch, "workload")), running_functions(tools, kcl_function):
            for part in args.only or parts:
                getattr(comparison, part)()
    return 1 if comparison.table.misses else 0


if __name__ == "__main__":
    sys.exit(main())
