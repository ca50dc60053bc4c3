"""Sets SV GUI up in .venv beside the source, then runs it.

python packaging/bootstrap.py             opens the window
python packaging/bootstrap.py run ...     any other sv-gui command
python packaging/bootstrap.py test ...    the tests; further arguments go to pytest
python packaging/bootstrap.py --shortcut  adds a shortcut, and opens the window by itself
python packaging/bootstrap.py --minimal   without torch, Qt and psutil, as on a phone; a command may follow
"""

import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = Path(os.environ.get("SV_GUI_VENV") or ROOT / ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
HEAVY = ("torch", "PySide6", "pyqtgraph", "psutil")
OLDEST_TORCH = (2, 9)
_DESCRIBE_TORCH = (
    "import torch; v = torch.version; "
    "print(torch.__version__, 'rocm' if v.hip else 'cuda' if v.cuda else 'xpu' if v.xpu else 'cpu')"
)


def say(text: str) -> None:
    print(f"[set-up] {text}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.call(command, stdout=sys.stderr) == 0


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def pip_install(*arguments: str | Path) -> bool:
    # Someone who watches minutes of downloads should see them advance.
    return succeeds(PYTHON, "-m", "pip", "install", *["--quiet"] * (not sys.stderr.isatty()), *arguments)


def wanted_build(root: Path = Path("/")) -> str:
    """The build of torch that suits this machine's GPU. On a Mac, the one build also drives the GPU."""
    if sys.platform == "win32":
        query = "(Get-CimInstance Win32_VideoController).Name"
        names = output_of("powershell", "-NoProfile", "-Command", query)
        return "cuda" if "NVIDIA" in names else "xpu" if re.search(r"Intel.*Arc", names) else "cpu"
    if any((root / node).exists() for node in ("dev/nvidiactl", "usr/lib/wsl/lib/libcuda.so.1")):
        return "cuda"
    if (root / "dev/kfd").exists() and (root / "opt/rocm").exists():
        return "rocm"
    # Arc cards: Alchemist (56xx) and Battlemage (e2xx). torch does not drive older Intel graphics.
    for card in root.glob("sys/bus/pci/devices/*/uevent"):
        if re.search(r"PCI_CLASS=3.*PCI_ID=8086:(56|E2)", card.read_text(), re.DOTALL):
            return "xpu"
    return "cpu"


def fitting_torch(python: str | Path, build: str) -> str | None:
    """The version of the torch that this Python has, if it is new enough and drives this machine's GPU."""
    version, _, found = output_of(python, "-c", _DESCRIBE_TORCH).strip().partition(" ")
    recent = tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_TORCH
    return version if recent and build in (found, "cpu") else None


def install_torch(build: str) -> bool:
    requirement = f"torch>={OLDEST_TORCH[0]}.{OLDEST_TORCH[1]}"
    offered = output_of(PYTHON, "-m", "pip", "index", "versions", "torch")
    # pip's own sources come first: a mirror or a folder of wheels may hold the very build.
    if tagged := re.search(rf"\b(2\.(?:9|\d\d)\.\d+\+{'cu' if build == 'cuda' else build}[\w.]*)", offered):
        return pip_install(f"torch=={tagged[1]}")
    # The plain package is the CUDA build on Linux, and has no GPU vendor's libraries elsewhere.
    plain = "cuda" if sys.platform == "linux" else "cpu"
    if build != "cuda" and build == plain:
        return pip_install(requirement)
    backend = build if build in ("cpu", "xpu") else "auto"
    uv = (PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON, "--reinstall-package", "torch")
    if pip_install("uv") and succeeds(*uv, "--torch-backend", backend, requirement):
        return True
    return build == plain and pip_install(requirement)


def create_environment(*, minimal: bool) -> None:
    say(f"Creating {VENV}")
    if not succeeds(sys.executable, "-m", "venv", VENV):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("Python could not create an environment. On Debian or Ubuntu: sudo apt-get install python3-venv")
    # Termux builds NumPy itself, and a torch that is already there saves gigabytes.
    lenders = ["numpy"] * minimal or ["torch"] * bool(fitting_torch(sys.executable, wanted_build()))
    for package in lenders:
        if found := output_of(sys.executable, "-c", f"import {package}; print({package}.__path__[0])").strip():
            site = output_of(PYTHON, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
            Path(site, "borrowed.pth").write_text(f"{Path(found).parent}\n")


def install(extras: list[str], *, minimal: bool) -> None:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [
        *project["dependencies"],
        *(r for e in extras for r in project["optional-dependencies"].get(e, [])),
    ]
    wanted = [name for name in wanted if not name.startswith(HEAVY if minimal else ("torch", "sv-gui"))]
    stamp = VENV / f"installed-{hashlib.sha256(repr((ROOT, wanted)).encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    if not PYTHON.exists():
        create_environment(minimal=minimal)
    complete = minimal or ensure_torch()
    say("Installing SV GUI and its libraries")
    if not (pip_install(*wanted) and pip_install("--no-deps", "--editable", ROOT)):
        sys.exit("The installation failed: see pip's message above.")
    succeeds(PYTHON, "-m", "compileall", "-q", ROOT / "sv_gui")
    if complete:
        stamp.touch()


def ensure_torch() -> bool:
    build = wanted_build()
    if version := fitting_torch(PYTHON, build):
        say(f"Keeping torch {version}")
        return True
    say(f"Installing the {build} build of torch")
    if not (installed := install_torch(build)):
        say(f"The {build} build of torch could not be fetched. NumPy still tests the CPU; the next start tries again.")
    return installed


def ensure_system_packages(further: list[str], *, x11: bool) -> None:
    libraries = runpy.run_path(str(ROOT / "sv_gui/resources/qt_libraries.py"))
    if shutil.which("dpkg-query"):
        further = [name for name in further if "ok installed" not in output_of("dpkg-query", "-s", name)]
    if missing := libraries["missing_packages"](x11=x11) + further * bool(shutil.which("apt-get")):
        command = libraries["install_command"](missing)
        allowed = os.geteuid() == 0 or (shutil.which("sudo") and succeeds("sudo", "-n", "true"))
        say(f"Installing system packages: {command}" if allowed else f"Install these system packages:\n  {command}")
        if allowed and not succeeds("sh", "-c", command):
            say("That failed, so the window may not open.")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"SV GUI needs Python 3.11 or later, and this is {sysconfig.get_python_version()}.")
    minimal = arguments[:1] == ["--minimal"]
    arguments = (arguments[1:] or ["devices"]) if minimal else arguments
    if arguments[:1] == ["test"]:
        install(["dev", "jax", "openvino", "onnxruntime", "wgpu", "models"], minimal=False)
        ensure_system_packages((ROOT / "packaging/test-packages.txt").read_text().split(), x11=True)
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install([], minimal=minimal)
    if not minimal and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        ensure_system_packages([], x11=True)
    if arguments == ["--shortcut"]:
        return subprocess.call([PYTHON, "-P", ROOT / "packaging/shortcut.py"])
    command = [str(PYTHON), "-m", "sv_gui", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    return os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
