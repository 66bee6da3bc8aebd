"""The action and the hooks, against a release and a stand-in for GitHub's API. scripts/check-package runs this."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import yaml
from packaged import PACKAGES, PROGRAM, SOURCE, scratch_folder, serving

TOKEN = "token-of-the-workflow"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
RELEASES = "/acme/crosscheck/releases"
TAG = "v" + subprocess.check_output([PROGRAM, "--version"], text=True).split()[-1]


class GitHub(HTTPServer):
    """One release, and the comments of pull request 7."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), GitHubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.assets = {name: (PACKAGES / name).read_bytes() for name in (PROGRAM.name, "SHA256SUMS", "SOURCE")}
        self.asset_status = 200
        self.comments: list[dict[str, Any]] = []
        self.user = BOT
        self.write_status = 200
        self.writes = 0


class GitHubHandler(BaseHTTPRequestHandler):
    server: GitHub

    def log_message(self, *_: object) -> None:
        pass

    def answer(self, status: int, body: object = None, location: str = "") -> None:
        self.send_response(status)
        self.send_header("Location", location)
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        folder, name = url.path.rsplit("/", 1)
        if folder in (f"{RELEASES}/download/{TAG}", f"{RELEASES}/latest/download") and name in self.server.assets:
            self.answer(302, location=f"/storage/{name}")
        elif folder == "/storage":
            self.answer(self.server.asset_status, self.server.assets[name])
        elif not folder.startswith("/api"):
            self.answer(404)
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.answer(401)
        elif url.path == "/api/user":
            self.answer(403 if self.server.user == BOT else 200, self.server.user)
        else:
            assert url.path == "/api/repos/acme/platform/issues/7/comments"
            size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
            self.answer(200, self.server.comments[size * (page - 1) : size * page])

    def write(self, comments: list[dict[str, Any]]) -> None:
        assert self.headers["Authorization"] == f"Bearer {TOKEN}"
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.server.write_status == 200:
            self.server.writes += 1
            if self.command == "POST":
                comments.append({"id": len(comments), "user": self.server.user})
            comments[-1]["body"] = body
        self.answer(self.server.write_status, {})

    def do_POST(self) -> None:
        assert self.path == "/api/repos/acme/platform/issues/7/comments"
        self.write(self.server.comments)

    def do_PATCH(self) -> None:
        self.write([self.server.comments[int(self.path.removeprefix("/api/repos/acme/platform/issues/comments/"))]])


class Job:
    """Runs the steps of action.yml as a runner would. It knows only the expressions that the file uses."""

    def __init__(self, case: "Case", inputs: dict[str, str]) -> None:
        action = yaml.safe_load((case.action / "action.yml").read_text())
        self.case = case
        self.temp = case.enterContext(scratch_folder())
        self.values = {"runner.temp": str(self.temp), **case.context}
        for name, declared in action["inputs"].items():
            self.values[f"inputs.{name}"] = inputs.pop(name, self.expand(declared["default"]))
        assert not inputs
        self.status = 0
        self.log = ""
        (self.temp / "summary").touch()
        for step in action["runs"]["steps"]:
            if self.holds(step.get("if", "")):
                outputs = self.use(step) if "uses" in step else self.run(step)
                self.values |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
        self.summary = (self.temp / "summary").read_text()

    def value(self, name: str) -> str:
        return self.values.get(name, "") if name.startswith("steps.") else self.values[name]

    def expand(self, text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.value(found[1]), text)

    def holds(self, condition: str) -> bool:
        for term in filter(None, condition.removeprefix("always() && ").split(" && ")):
            left, operator, right = term.split()
            if (self.value(left) == (right[1:-1] if right[0] == "'" else self.value(right))) != (operator == "=="):
                return False
        return self.status == 0 or condition.startswith("always()")

    def use(self, step: dict[str, Any]) -> dict[str, str]:
        given = {name: self.expand(text) for name, text in step["with"].items()}
        caches = self.case.caches
        if step["uses"].startswith("actions/cache/save@"):
            assert given["key"] not in caches
            caches[given["key"]] = self.case.enterContext(scratch_folder()) / "entry"
            subprocess.run(["cp", "-a", given["path"], caches[given["key"]]], check=True)
            return {}
        for key in reversed(caches):
            if key == given["key"] or ("restore-keys" in given and key.startswith(given["restore-keys"])):
                subprocess.run(["cp", "-aT", caches[key], given["path"]], check=True)
                return {"cache-hit": str(key == given["key"]).lower(), "cache-matched-key": key}
        return {}

    def run(self, step: dict[str, Any]) -> dict[str, str]:
        (self.temp / "output").write_text("")
        status, log = self.case.shell(
            step["run"],
            GITHUB_ACTION_PATH=str(self.case.action),
            GITHUB_API_URL=self.case.github.url + "/api",
            GITHUB_EVENT_NAME=self.values["github.event_name"],
            GITHUB_OUTPUT=str(self.temp / "output"),
            GITHUB_REPOSITORY="acme/platform",
            GITHUB_SERVER_URL=self.case.github.url,
            GITHUB_STEP_SUMMARY=str(self.temp / "summary"),
            RUNNER_ARCH="X64",
            RUNNER_TEMP=str(self.temp),
            **{name: self.expand(text) for name, text in step["env"].items()},
        )
        self.status = self.status or status
        self.log += log
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.github = GitHub()
        self.enterContext(serving(self.github))
        self.home = self.enterContext(scratch_folder())
        self.caches: dict[str, Path] = {}
        self.variables: dict[str, str] = {}
        self.context = {
            "github.action_repository": "acme/crosscheck",
            "github.token": TOKEN,
            "github.event_name": "pull_request",
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.sha": "",
            "github.event.pull_request.head.sha": "",
        }
        self.workspace = self.home / "workspace"
        shutil.copytree(SOURCE / "examples/platform", self.workspace)

        # This checkout, but a build takes no time and leaves a mark.
        self.action = self.home / "action"
        shutil.copytree(SOURCE / "scripts", self.action / "scripts")
        for name in ("CMakeLists.txt", "action.yml"):
            shutil.copy(SOURCE / name, self.action)
        for name in ("cmake", "include", "share", "src"):
            shutil.copytree(SOURCE / name, self.action / name)
        (self.action / "scripts/install-packages").write_text("#!/bin/sh\n")
        (self.action / "scripts/build").write_text(
            f"#!/bin/sh\necho COMPILING\ninstall -D '{PROGRAM}' '{self.action}/build/crosscheck'\n"
        )

    def shell(self, script: str, **variables: str) -> tuple[int, str]:
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.workspace,
            env={"PATH": "/usr/bin:/bin", "HOME": str(self.home), "CROSSCHECK_MIRRORS": "*=off"}
            | {f"GIT_{who}_{what}": "a@b.test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
            | self.variables
            | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return result.returncode, result.stdout

    def must(self, script: str) -> str:
        status, log = self.shell(script)
        self.assertEqual(status, 0, log)
        return log.strip()

    def job(self, status: int, **inputs: str) -> Job:
        job = Job(self, inputs)
        self.assertEqual(job.status, status, job.log)
        self.assertNotIn(TOKEN, job.log)
        return job

    def tamper(self, asset: str = PROGRAM.name) -> None:
        self.github.assets[asset] = b"#!/bin/sh\necho TAMPERED\n"

    def check_manual(self, block: int, output: str, asset: str) -> None:
        lines = (SOURCE / "docs/install.md").read_text().split("```sh\n")[block].split("```")[0]
        lines = lines.replace("https://github.com/YOUR_ORG", f"{self.github.url}/acme")
        installed = self.home / ".local/bin/crosscheck"
        self.must(lines)
        self.assertRegex(self.must(f"'{installed}' validate --offline"), output)
        installed.unlink()
        self.tamper(asset)
        self.shell("set +e\n" + lines)
        self.assertFalse(installed.exists())


class Program(Case):
    def test_a_release_is_downloaded_and_run(self) -> None:
        job = self.job(0, sarif="out.sarif", sha256=hashlib.sha256(PROGRAM.read_bytes()).hexdigest())
        self.assertNotIn("COMPILING", job.log)
        self.assertIn("crosscheck: pass", job.summary)
        self.assertEqual(json.loads((self.workspace / "out.sarif").read_text())["version"], "2.1.0")
        self.assertEqual(self.github.comments, [])

    def test_a_finding_fails_the_job(self) -> None:
        shutil.copytree(SOURCE / "examples/broken", self.workspace / "-a; b")
        self.assertIn("::error file=-a; b/apis/database/kcl/main.k", self.job(1, path="-a; b").log)

    def test_a_wrong_digest_runs_nothing_and_builds_nothing(self) -> None:
        pinned = self.job(2, sha256="0" * 64)
        self.tamper()
        for job in (pinned, self.job(2)):
            self.assertIn("has the digest", job.log)
            self.assertNotRegex(job.log, "TAMPERED|COMPILING")
            self.assertEqual(list(job.temp.glob("crosscheck*")), [])

    def test_a_release_that_cannot_be_had_is_not_taken_for_none(self) -> None:
        self.assertNotIn("COMPILING", self.job(2, version="v99").log)
        self.assertIn("not the tag", self.job(2, version="../x").log)
        self.github.asset_status = 403
        self.assertIn("answers 403", self.job(2).log)
        self.github.asset_status = 200
        del self.github.assets[PROGRAM.name]
        self.assertIn("lacks", self.job(2).log)

    def test_with_no_release_it_builds_once(self) -> None:
        self.github.assets.clear()
        self.assertIn("COMPILING", self.job(0).log)
        self.assertNotIn("COMPILING", self.job(0).log)
        self.job(2, sha256="0" * 64)

    def test_a_release_of_other_source_is_taken_only_by_name(self) -> None:
        (self.action / "src/new.cpp").touch()
        for version in (TAG, "latest"):
            self.assertNotIn("COMPILING", self.job(0, version=version).log)
        self.assertIn("COMPILING", self.job(0).log)

    def test_the_lines_of_the_manual_install_it(self) -> None:
        self.check_manual(1, "PASS", PROGRAM.name)


class MacOS(Case):
    """With a stand-in for `uname`, and on the PATH only tools that macOS has."""

    ASSET = "crosscheck-darwin-arm64"
    TOOLS = "awk bash cat chmod cksum cp curl cut date dirname find git grep install ln mkdir mktemp mv rm sed shasum"

    def setUp(self) -> None:
        super().setUp()
        self.tools = self.home / "tools"
        self.tools.mkdir()
        for name in (*self.TOOLS.split(), "sort", "tr", "xargs"):
            (self.tools / name).symlink_to(shutil.which(name) or name)
        self.pretend("Darwin", "arm64")
        self.variables["PATH"] = str(self.tools)
        program = f"#!/bin/sh\necho FOR A MAC\nexec '{PROGRAM}' \"$@\"\n".encode()
        self.github.assets[self.ASSET] = program
        self.github.assets["SHA256SUMS"] += f"{hashlib.sha256(program).hexdigest()}  {self.ASSET}\n".encode()

    def pretend(self, system: str, machine: str) -> None:
        (self.tools / "uname").write_text(f'#!/bin/sh\nif [ "$1" = -m ]; then echo {machine}; else echo {system}; fi\n')
        (self.tools / "uname").chmod(0o755)

    def test_the_action_takes_its_file_and_checks_the_digest(self) -> None:
        log = self.job(0).log
        self.assertIn("FOR A MAC", log)
        self.assertNotIn("not found", log)
        self.github.assets[self.ASSET] += b"\n"
        self.assertIn("has the digest", self.job(2).log)

    def test_the_hook_takes_its_file(self) -> None:
        self.variables["CROSSCHECK_RELEASES"] = self.github.url + RELEASES
        self.assertRegex(self.must("../action/scripts/hook validate"), "(?s)FOR A MAC.*PASS")

    def test_a_release_without_its_file_means_a_build(self) -> None:
        self.pretend("Darwin", "x86_64")
        self.assertRegex(self.job(0).log, "(?s)lists no crosscheck-darwin-x86_64.*COMPILING")

    def test_another_system_is_refused(self) -> None:
        self.pretend("FreeBSD", "arm64")
        self.assertIn("only on Linux and macOS", self.job(2).log)

    def test_the_lines_of_the_manual_install_it(self) -> None:
        self.check_manual(2, "(?s)FOR A MAC.*PASS", self.ASSET)


class Schemas(Case):
    def test_what_a_run_fetched_is_kept_for_the_next_even_if_it_fails(self) -> None:
        # A catalogue of one schema, which the release's host serves.
        self.github.assets["instance.json"] = b'{"type": "object", "required": ["colour"]}'
        location = f"{self.github.url}{RELEASES}/latest/download/{{{{.ResourceKind}}}}.json"
        (self.workspace / "crosscheck.yaml").write_text(f"version: 1\nschemas: ['{location}']\n")
        self.job(1, cache="false")
        self.assertEqual(self.caches, {})
        self.assertRegex(self.job(1).log, "::error .*colour")
        del self.github.assets["instance.json"]
        self.assertRegex(self.job(1).log, "::error .*colour")
        self.assertNotIn("colour", self.job(1, cache="false").log)
        self.assertEqual(len(self.caches), 1)


class Comment(Case):
    def setUp(self) -> None:
        super().setUp()
        self.must("git init -q -b main && git add . && git commit -qm first && git branch change")
        self.must(
            "sed -i 's/name: orders$/name: purchases/' examples/orders-db.yaml && git commit -qam 'main moves on'"
        )
        self.context["github.event.pull_request.base.sha"] = self.must("git rev-parse main")
        self.origin = self.workspace.rename(self.home / "origin")
        self.workspace.mkdir()

    def push(self, version: str, clone: str = "--depth 2 --branch merge") -> None:
        """Changes the pull request, and checks it out as actions/checkout would."""
        self.context["github.event.pull_request.head.sha"] = self.must(f"""
            cd ../origin && git checkout -q change
            sed -i 's/engineVersion = ".*"/engineVersion = "{version}"/' apis/database/kcl/main.k
            git commit -qam change && git checkout -qB merge main && git merge -q --no-edit change
            find ../workspace -mindepth 1 -delete && git clone -q {clone} "file://$PWD" ../workspace
            git rev-parse change""")

    def test_one_comment_follows_the_pull_request(self) -> None:
        self.push("18")
        job = self.job(0, comment="true")
        (comment,) = self.github.comments
        self.assertIn('+ spec.forProvider.engineVersion: "18"', comment["body"])
        self.assertIn("0 added, 1 changed, 0 removed", comment["body"])
        self.assertIn("crosscheck diff", job.summary)
        self.job(0, comment="true")
        self.assertEqual(self.github.writes, 1)

        # A stranger copies the mark, and ours is on the second page.
        copies = [{"id": n, "user": {"login": "x", "type": "User"}, "body": comment["body"]} for n in range(100)]
        self.github.comments = [*copies, comment | {"id": 100}]
        self.push("19", "--branch change")
        self.job(0, comment="true")
        self.assertEqual(['"19"' in each["body"] for each in self.github.comments], [False] * 100 + [True])
        self.assertIn("0 added, 1 changed, 0 removed", self.github.comments[100]["body"])

    def test_each_path_has_its_own_and_a_persons_token_finds_it(self) -> None:
        self.github.user = {"login": "person", "type": "User"}
        for version in ("18", "19"):
            self.push(version)
            for path in (".", "database"):
                self.job(0, comment="true", path=path)
        self.assertEqual(['"19"' in each["body"] for each in self.github.comments], [True, True])

    def test_a_comment_that_cannot_be_made_does_not_leave_the_old_one(self) -> None:
        self.push("18")
        self.job(0, comment="true")
        self.push("19", "--depth 1 --branch merge")
        self.assertIn("fetch-depth: 2", self.job(2, comment="true").log)
        (comment,) = self.github.comments
        self.assertIn("could not be compared", comment["body"])

    def test_it_is_posted_although_validate_fails(self) -> None:
        self.push('" + nothing + "')
        self.job(1, comment="true")
        self.assertIn("nothing", self.github.comments[0]["body"])

    def test_a_fork_gets_a_warning_and_a_broken_api_an_error(self) -> None:
        self.push("18")
        self.github.write_status = 403
        self.assertIn("::warning::", self.job(0, comment="true").log)
        self.github.write_status = 500
        self.assertIn("::error::", self.job(2, comment="true").log)
        self.context["github.event_name"] = "push"
        self.job(0, comment="true")


class Hooks(Case):
    def setUp(self) -> None:
        super().setUp()
        self.must(
            f"git init -q && cd ../action && git init -q && git remote add origin {self.github.url}/acme/crosscheck.git"
        )
        hooks = yaml.safe_load((SOURCE / ".pre-commit-hooks.yaml").read_text())
        self.hook = {hook["id"]: f"../action/{hook['entry']}" for hook in hooks}
        # As inside `git commit` in a worktree.
        self.variables["GIT_DIR"] = str(self.workspace / ".git")

    def test_the_release_is_downloaded_once(self) -> None:
        self.assertRegex(self.must(self.hook["crosscheck-validate"]), "(?s)^(?!.*COMPILING).*PASS")
        self.tamper()
        (self.workspace / "a.k").write_text("a=1")
        self.must(self.hook["crosscheck-fmt"] + " a.k")
        self.assertEqual((self.workspace / "a.k").read_text(), "a = 1\n")

    def test_a_wrong_digest_is_refused(self) -> None:
        self.tamper()
        status, log = self.shell(self.hook["crosscheck-validate"])
        self.assertEqual(status, 2)
        self.assertIn("has the digest", log)
        self.assertEqual(list((self.action / "build-hook").iterdir()), [])

    def test_with_no_release_it_builds_once(self) -> None:
        self.github.assets.clear()
        self.assertRegex(self.must(self.hook["crosscheck-validate"]), "(?s)COMPILING.*PASS")
        self.assertNotIn("COMPILING", self.must(self.hook["crosscheck-validate"]))

    def test_the_program_on_the_path_comes_first(self) -> None:
        self.github.asset_status = 403
        os.symlink(PROGRAM, self.home / "crosscheck")
        self.assertIn("PASS", self.must(f'PATH="$HOME:$PATH" {self.hook["crosscheck-validate"]}'))
