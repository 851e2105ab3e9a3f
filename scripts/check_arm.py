"""Check that the aarch64 wheels play the same games as this machine, under emulation.

    python scripts/check_arm.py [--work FOLDER]

It needs Debian's apt and qemu-user-static. It unpacks an arm64 Python, and installs nothing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from measuring import ROOT

PROGRAM = """
import cfsim
from cfsim.cli.bench import checksum
from cfsim.simd.target import cpu_path

print(cpu_path())
print(checksum())
print(cfsim.simulate("rule-card,doubles-first", 500, seed=1, rules=cfsim.Rules(set=12)).verdict)
"""


def unpack_python(work: Path) -> Path:
    """Gives the root that it lies under."""
    for folder in "lists/partial", "archives/partial":
        (work / folder).mkdir(parents=True, exist_ok=True)
    (work / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State::Lists": work / "lists",
        "Dir::State::Status": work / "status",
        "Dir::Cache": work,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    wanted = "--download-only", "--no-install-recommends", "python3", "libstdc++6"
    subprocess.run([*apt, "install", *wanted], check=True)
    for package in (work / "archives").glob("*.deb"):
        subprocess.run(["dpkg", "--extract", package, work / "root"], check=True)
    return work / "root"


def install_wheels(target: Path, version: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    platforms = [f"--platform=manylinux{tag}_aarch64" for tag in ("2014", "_2_27", "_2_28")]
    how = f"--target={target}", f"--python-version={version}", "--only-binary=:all:", "--no-compile"
    pip = sys.executable, "-m", "pip", "install", "--quiet"
    subprocess.run([*pip, *how, *platforms, *project["dependencies"]], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keeps the downloads for next time")
    with tempfile.TemporaryDirectory() as name:
        work = (parser.parse_args().work or Path(name)).resolve()
        root = work / "root" if (work / "root").exists() else unpack_python(work)
        python = (root / "usr/bin/python3").resolve()
        if not (wheels := work / "wheels").exists():
            install_wheels(wheels, python.name.removeprefix("python"))
        paths = {"PYTHONPATH": f"{ROOT}:{wheels}", "NUMBA_CACHE_DIR": str(work / "cache")}
        emulated = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", str(root), str(python)]
        there = subprocess.check_output([*emulated, "-c", PROGRAM], env=os.environ | paths)
    here = subprocess.check_output([sys.executable, "-c", PROGRAM])
    print(here.decode(), there.decode(), sep="\n")
    if here.splitlines()[1:] != there.splitlines()[1:]:
        raise SystemExit("The games differ.")


if __name__ == "__main__":
    main()
