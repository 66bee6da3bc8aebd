"""What the release workflow tries on a Mac, with the program that scripts/package-macos wrote."""

import functools
import os
import shutil
import subprocess
import tarfile
import unittest
from http.server import HTTPServer, SimpleHTTPRequestHandler

from packaged import PROGRAM, SOURCE, scratch_folder, serving

COMPOSITION = """
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: things}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Thing}
  mode: Pipeline
  pipeline:
    - step: kcl
      functionRef: {name: function-kcl}
      input: {apiVersion: krm.kcl.dev/v1alpha1, kind: KCLInput, spec: {source: "SOURCE"}}
"""


class Smoke(unittest.TestCase):
    def setUp(self) -> None:
        self.home = self.enterContext(scratch_folder())
        self.work = self.home / "examples"
        shutil.copytree(SOURCE / "examples", self.work)

    def expect(self, status: int, words: str, *arguments: str) -> None:
        result = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.work,
            env={"PATH": os.environ["PATH"], "HOME": str(self.home), "CROSSCHECK_MIRRORS": "*=off"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.assertIn(words, result.stdout)
        self.assertEqual(result.returncode, status, result.stdout)

    def serve_home(self) -> str:
        server = HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=str(self.home)))
        self.enterContext(serving(server))
        return f"http://127.0.0.1:{server.server_port}"

    def test_validates_the_examples(self) -> None:
        self.expect(0, "PASS: 0 errors", "validate", "--offline", "platform")
        self.expect(1, "broken/apis/database/kcl/main.k:", "validate", "--offline", "broken")

    def test_endless_recursion_is_an_error_on_every_thread(self) -> None:
        for main in self.work.glob("platform/apis/*/kcl/main.k"):
            main.write_text("schema Loop:\n    next: any = Loop {}\n\nitems = [Loop {}]\n")
        self.expect(1, "calls nest deeper", "validate", "--offline", "platform")

    def test_the_systems_libcurl_downloads(self) -> None:
        (self.home / "instance.json").write_text('{"type": "object", "required": ["colour"]}')
        location = self.serve_home() + "/{{.ResourceKind}}.json"
        (self.work / "platform/crosscheck.yaml").write_text(f"version: 1\nschemas: ['{location}']\n")
        self.expect(1, "colour", "validate", "platform")

    def test_the_systems_libarchive_unpacks(self) -> None:
        (self.home / "main.k").write_text(
            'items = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = "a${6 * 7}"}]'
        )
        with tarfile.open(self.home / "packed.tgz", "w:gz") as archive:
            archive.add(self.home / "main.k", "main.k")
        (self.work / "xr.yaml").write_text("{apiVersion: example.org/v1, kind: Thing, metadata: {name: a}}")
        (self.work / "composition.yaml").write_text(COMPOSITION.replace("SOURCE", self.serve_home() + "/packed.tgz"))
        self.expect(0, "name: a42", "render", "xr.yaml", "composition.yaml", "platform/functions.yaml")

    def test_a_function_that_needs_the_sandbox_is_unchecked(self) -> None:
        functions = self.work / "platform/functions.yaml"
        functions.write_text(functions.read_text().replace("/function-auto-ready", "/function-of-our-own"))
        self.expect(
            1, "there is no sandbox here: it needs Linux", "validate", "--offline", "--allow-functions", "platform"
        )


if __name__ == "__main__":
    unittest.main()
