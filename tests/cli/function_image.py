"""Writes a layer that holds this Python, a script and all that it imports, and prints the image's configuration."""

import glob
import json
import os
import platform
import re
import runpy
import subprocess
import sys
import tarfile

script, layer = sys.argv[1:]
runpy.run_path(script)
# What the script imports only once it runs.
for name in ("shutil", "encodings.idna"):
    __import__(name)
python = os.path.realpath(sys.executable)
files = {python, script}
for module in list(sys.modules.values()):
    if os.path.isfile(getattr(module, "__file__", None) or ""):
        files.add(module.__file__)
# A package may import more of itself later.
for package in [name for name in files if name.endswith("/__init__.py")]:
    files.update(glob.glob(f"{os.path.dirname(package)}/*.py"))
for binary in [python, *(name for name in files if name.endswith(".so"))]:
    files.update(re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", binary], capture_output=True, text=True).stdout))
# Under a folder of their own, since the sandbox hides /tmp. Only the loader must be where programs name it.
with tarfile.open(layer, "w", dereference=True) as archive:
    for name in sorted(files):
        archive.add(name, name if os.path.basename(name).startswith("ld-") else f"/image{name}")
libraries = {f"/image{os.path.dirname(name)}" for name in files if ".so." in name}
environment = [
    f"PYTHONHOME=/image{sys.base_prefix}",
    f"PYTHONPATH={':'.join(f'/image{folder}' for folder in sys.path[1:])}",
    f"LD_LIBRARY_PATH={':'.join(libraries)}",
    "FROM_IMAGE=yes",
]
settings = {"Entrypoint": [f"/image{python}", "-S", f"/image{script}", "--address", "0.0.0.0:9443"], "Env": environment}
architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
print(json.dumps({"os": "linux", "architecture": architecture, "config": settings}))
