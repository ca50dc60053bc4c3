"""The command, to be run here, that puts this very version of SV GUI on another machine."""

import json
import shlex
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sv_gui.engine.host import Host
from sv_gui.engine.process import PACKAGE_PARENT
from sv_gui.version import VERSION

# In the home folder there, and the first place that a login looks in.
USUAL_PLACE = "sv-gui"


def install_command(host: Host, python: str | None) -> str:
    """`python` is the one there whose install is to be replaced. With none, it makes an environment."""
    steps: list[str] = []
    # pip keeps a broken install of the same version unless forced, and forcing the rest would replace torch.
    attempts = [["--force-reinstall", "--no-deps"]] * bool(python) + [[]]
    if python is None:
        environment = f"{(host.installed_in or USUAL_PLACE).removeprefix('~/').rstrip('/')}/.venv"
        environment = environment if environment.startswith("/") else f"./{environment}"
        # A rented machine usually comes with the right torch already.
        steps.append(shlex.join(["python3", "-m", "venv", "--system-site-packages", environment]))
        python = f"{environment}/bin/python"
    sender, package = _source()
    if sender:
        steps.insert(0, f"cat > {shlex.quote(package)}")
    steps += [shlex.join([python, "-m", "pip", "install", *options, package]) for options in attempts]
    login = shlex.join(["ssh", *host.ssh_arguments, " && ".join(["cd", *steps])])
    return f"{shlex.join(sender)} | {login}" if sender else login


def _source() -> tuple[list[str], str]:
    """A command that prints the package, if it must be sent, and what pip there is to install."""
    if (PACKAGE_PARENT / "pyproject.toml").is_file():
        return _packed(PACKAGE_PARENT)
    # pip notes there what it installed from.
    origin = json.loads(metadata.distribution("sv-gui").read_text("direct_url.json") or "{}")
    url = origin.get("url", f"file:sv_gui-{VERSION}-py3-none-any.whl")
    if not url.startswith("file:"):
        control = origin.get("vcs_info")
        return [], f"{control['vcs']}+{url}@{control['commit_id']}" if control else url
    path = Path(url2pathname(urlsplit(url).path))
    if control := origin.get("vcs_info"):
        return ["git", "-C", str(path), "archive", "--format=tar.gz", control["commit_id"]], "./sv-gui.tar.gz"
    return _packed(path) if "dir_info" in origin else (["cat", str(path)], f"./{path.name}")


def _packed(clone: Path) -> tuple[list[str], str]:
    return [
        "tar",
        "-C",
        str(clone),
        "--exclude=__pycache__",
        "-czf",
        "-",
        "pyproject.toml",
        "README.md",
        "sv_gui",
    ], "./sv-gui.tar.gz"
