"""The static program, in roots that have nothing of the system that built it. scripts/check-package runs this."""

import hashlib
import io
import json
import os
import shutil
import socket
import socketserver
import ssl
import subprocess
import tarfile
import time
import unittest
import urllib.request
from http.client import HTTPResponse
from pathlib import Path

from packaged import PACKAGES, PROGRAM, SOURCE, scratch_folder, serving

NO_LIBC = None
ROOTS = [NO_LIBC, *(Path(root) for root in os.environ.get("CROSSCHECK_TEST_ROOTS", "").split(":") if root)]
PORT = 5443
PACKAGE = f"registry.test:{PORT}/provider:v1.0.0"
PACKAGE_YAML = b"""
apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata: {name: provider}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""
HOSTS = {"/etc/hosts": "127.0.0.1 registry.test\n"}


def run_in(
    root: Path | None, *arguments: str, files: dict[str, str] | None = None, **variables: str
) -> tuple[int, str]:
    """Runs the program on a copy of examples/. Of the root it sees all but /etc, which holds only `files`."""
    with scratch_folder() as scratch:
        shutil.copytree(SOURCE / "examples", scratch / "work")
        command = [
            "bwrap",
            "--clearenv",
            "--tmpfs",
            "/tmp",
            "--bind",
            str(scratch / "work"),
            "/work",
            "--chdir",
            "/work",
        ]
        for name in ("bin", "lib", "lib64", "usr", *(() if files else ("etc",))):
            if root and (root / name).exists():
                command += ["--ro-bind", str(root / name), f"/{name}"]
        for number, (path, text) in enumerate((files or {}).items()):
            (scratch / str(number)).write_text(text, encoding="utf-8")
            command += ["--ro-bind", str(scratch / str(number)), path]
        for name, value in {"HOME": "/tmp", "PATH": "/usr/bin", **variables}.items():
            command += ["--setenv", name, value]
        command += ["--ro-bind", str(PROGRAM), "/crosscheck", "/crosscheck", *arguments]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=60)
        return result.returncode, result.stdout


class NameServer(socketserver.BaseRequestHandler):
    """Every name is 127.0.0.1."""

    def handle(self) -> None:
        query, sender = self.request
        question = query[12 : query.index(0, 12) + 5]
        answers = [b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4\x7f\0\0\1"] if question.endswith(b"\0\1\0\1") else []
        header = query[:2] + bytes([0x81, 0x80, 0, 1, 0, len(answers), 0, 0, 0, 0])
        sender.sendto(header + question + b"".join(answers), self.client_address)


class KerberosProxy(socketserver.BaseRequestHandler):
    """A SOCKS proxy that chooses Kerberos, whatever it was offered."""

    def handle(self) -> None:
        self.request.recv(16)
        self.request.sendall(b"\5\1")


def push_package(tls: ssl.SSLContext) -> None:
    def send(method: str, url: str, body: bytes = b"", kind: str = "application/octet-stream") -> HTTPResponse:
        request = urllib.request.Request(url, body, {"Content-Type": kind}, method=method)
        with urllib.request.urlopen(request, context=tls) as response:
            return response  # type: ignore[no-any-return]

    def push_blob(blob: bytes, kind: str) -> dict[str, object]:
        digest = "sha256:" + hashlib.sha256(blob).hexdigest()
        send("PUT", send("POST", f"{repository}/blobs/uploads/").headers["Location"] + f"&digest={digest}", blob)
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": len(blob)}

    repository = f"https://127.0.0.1:{PORT}/v2/provider"
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w:gz") as archive:
        # libarchive hands a name that is not ASCII to iconv.
        for name, content in {"n\u00e4me": b"", "package.yaml": PACKAGE_YAML}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    manifest = {
        "schemaVersion": 2,
        "config": push_blob(b"{}", "config.v1+json"),
        "layers": [push_blob(layer.getvalue(), "layer.v1.tar+gzip")],
    }
    send(
        "PUT",
        f"{repository}/manifests/v1.0.0",
        json.dumps(manifest).encode(),
        "application/vnd.oci.image.manifest.v1+json",
    )


class Case(unittest.TestCase):
    def expect(self, result: tuple[int, str], status: int, text: str) -> None:
        self.assertIn(text, result[1])
        self.assertEqual(result[0], status, result[1])


class Files(Case):
    def test_every_file_has_its_digest(self) -> None:
        listed = dict(line.split()[::-1] for line in (PACKAGES / "SHA256SUMS").read_text().splitlines())
        files = [file for file in PACKAGES.iterdir() if file.name != "SHA256SUMS"]
        self.assertEqual(listed, {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files})

    def test_licences_cover_archives_and_headers_but_not_the_tests(self) -> None:
        text = Path(f"{PROGRAM}.licences.txt").read_text(errors="replace")
        for package in ("glibc", "curl", "openssl", "libarchive", "re2", "libzstd", "fmtlib", "rapidjson", "cli11"):
            self.assertIn(f"\n  {package}=", text)
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", text)
        self.assertNotIn("\n  doctest=", text)

    def test_the_ordinary_program_loads_no_cpp_library(self) -> None:
        # One include of fmt/format.h is enough to bring them back, and they slow every start.
        self.assertNotRegex(subprocess.check_output(["ldd", SOURCE / "build/crosscheck"], text=True), "fmt|toml|stdc")

    def test_the_tarball_holds_the_static_program(self) -> None:
        (tarball,) = PACKAGES.glob("crosscheck-*.tar.gz")
        with tarfile.open(tarball) as archive:
            name = tarball.name.removesuffix(".tar.gz") + "/bin/crosscheck"
            program = archive.extractfile(name)
            self.assertTrue(program and program.read() == PROGRAM.read_bytes())
            self.assertEqual(archive.getmember(name).mode, 0o755)


class Offline(Case):
    def test_validates_the_examples(self) -> None:
        for root in ROOTS:
            with self.subTest(root=root):
                self.expect(run_in(root, "validate", "--offline", "platform"), 0, "PASS: 0 errors")
                self.expect(run_in(root, "validate", "--offline", "broken"), 1, "broken/apis/database/kcl/main.k:")

    def test_other_encodings_come_from_the_systems_iconv(self) -> None:
        def digest(root: Path | None, text: str, encoding: str) -> tuple[int, str]:
            program = f'import crypto\nx = crypto.md5("{text}", encoding = "{encoding}")\n'
            return run_in(root, "kcl", "run", "/work/a.k", files={"/work/a.k": program})

        self.expect(digest(NO_LIBC, "a", "latin1"), 0, hashlib.md5(b"a").hexdigest())
        self.expect(digest(NO_LIBC, "\u4e2d", "gbk"), 1, "no `iconv`")
        for root in (Path("/"), *ROOTS[1:]):
            with self.subTest(root=root):
                self.expect(digest(root, "\u4e2d", "gbk"), 0, hashlib.md5("\u4e2d".encode("gbk")).hexdigest())
                self.expect(digest(root, "\u4e2d", "latin1"), 1, "encoding errors occurred")
                self.expect(digest(root, "a", "nope"), 1, "unknown encoding nope")


class Registry(Case):
    authority: str

    @classmethod
    def setUpClass(cls) -> None:
        folder = cls.enterClassContext(scratch_folder())
        subprocess.run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate "
            "-subj /CN=registry.test -addext subjectAltName=DNS:registry.test,IP:127.0.0.1".split(),
            cwd=folder,
            check=True,
            capture_output=True,
        )
        cls.authority = (folder / "certificate").read_text()
        (folder / "config.yml").write_text(
            "version: 0.1\nstorage: {filesystem: {rootdirectory: data}}\n"
            f"http: {{addr: '127.0.0.1:{PORT}', tls: {{certificate: certificate, key: key}}}}\n"
        )
        registry = subprocess.Popen(
            ["docker-registry", "serve", "config.yml"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        cls.addClassCleanup(registry.wait)
        cls.addClassCleanup(registry.kill)
        while registry.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                    break
            time.sleep(0.05)
        push_package(ssl.create_default_context(cadata=cls.authority))

    def pull(self, root: Path | None, files: dict[str, str], **variables: str) -> tuple[int, str]:
        return run_in(root, "schema", "pull", PACKAGE, files=files, **variables)

    def test_finds_the_authorities_of_each_distribution(self) -> None:
        places = {
            "Debian, Alpine, Arch": "/etc/ssl/certs/ca-certificates.crt",
            "Fedora": "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
            "older Red Hat": "/etc/pki/tls/certs/ca-bundle.crt",
            "SUSE": "/etc/ssl/ca-bundle.pem",
            "LibreSSL": "/etc/ssl/cert.pem",
        }
        for name, place in places.items():
            with self.subTest(name):
                self.expect(self.pull(NO_LIBC, HOSTS | {place: self.authority}), 0, "Saved 1 definition")

    def test_takes_the_authorities_that_a_variable_names(self) -> None:
        self.expect(self.pull(NO_LIBC, HOSTS | {"/ca": self.authority}, SSL_CERT_FILE="/ca"), 0, "Saved 1 definition")
        name = subprocess.check_output(["openssl", "x509", "-noout", "-hash"], input=self.authority, text=True).strip()
        self.expect(
            self.pull(NO_LIBC, HOSTS | {f"/ca/{name}.0": self.authority}, SSL_CERT_DIR="/ca"), 0, "Saved 1 definition"
        )

    def test_refuses_a_server_that_it_cannot_verify(self) -> None:
        self.expect(self.pull(NO_LIBC, HOSTS), 2, "certificate")
        files = {"/etc/hosts": "127.0.0.1 other.test\n", "/etc/ssl/cert.pem": self.authority}
        other = PACKAGE.replace("registry.test", "other.test")
        self.expect(run_in(NO_LIBC, "schema", "pull", other, files=files), 2, "subject name")

    def test_asks_dns_whatever_modules_the_system_names(self) -> None:
        files = {
            "/etc/resolv.conf": "nameserver 127.0.0.1\n",
            "/etc/nsswitch.conf": "hosts: hesiod myhostname resolve [!UNAVAIL=return]\n",
            "/etc/ssl/cert.pem": self.authority,
        }
        self.expect(self.pull(NO_LIBC, files), 2, "resolve host")
        with serving(socketserver.UDPServer(("127.0.0.1", 53), NameServer)):
            for root in ROOTS:
                with self.subTest(root=root):
                    self.expect(self.pull(root, files), 0, "Saved 1 definition")

    def test_a_proxy_cannot_lead_it_to_what_is_left_out(self) -> None:
        files = HOSTS | {"/etc/ssl/cert.pem": self.authority}
        with serving(socketserver.TCPServer(("127.0.0.1", 1080), KerberosProxy)):
            for proxy in ("socks5://127.0.0.1:1080", "http://pr\u00f6xy.test", "ldap://127.0.0.1:1080"):
                with self.subTest(proxy):
                    result = self.pull(NO_LIBC, files, HTTPS_PROXY=proxy)
                    self.expect(result, 2, "registry.test")
                    self.assertNotIn("internal error", result[1])
