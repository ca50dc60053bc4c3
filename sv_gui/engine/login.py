"""Logs in to another machine with the user's own ssh, and starts the steward there."""

import os
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from sv_gui.engine.host import Host, HostError
from sv_gui.engine.install_command import USUAL_PLACE, install_command
from sv_gui.engine.process import LastWords, piped
from sv_gui.engine.prompts import Prompter, Prompts
from sv_gui.language import N_
from sv_gui.version import VERSION

_POLL_S = 0.02
# On Windows ssh has no console here, and the helper is a shell script: it must fail rather than ask.
_CAN_ASK = os.name == "posix"
_OPTIONS = (
    *["-oBatchMode=yes"] * (not _CAN_ASK),
    "-T",
    "-oRemoteCommand=none",
    # A shared connection that is already open is used, but none is left behind.
    "-oControlMaster=no",
    "-oClearAllForwardings=yes",
    # Ends an ssh whose app was killed while the link was down.
    "-oServerAliveInterval=30",
)
_STEWARD = (
    "import sys; from sv_gui.version import VERSION; "
    'print("sv-gui:found", VERSION, sys.executable, flush=True); '
    "from sv_gui.cli.steward import main; main()"
)
# It never varies: what the user typed reaches it as input. One line, so that every login shell can pass it on.
_SCRIPT = "; ".join(
    (
        "echo; echo sv-gui:login; read -r place; read -r ours; read -r silence",
        'case $place in /*|"") ;; *) place=$HOME/$place;; esac',
        'if [ -n "$place" ]; then set -- "$place/.venv/bin/python" "$place/bin/python" "$place" "${place%/*}/python"',
        f'else set -- "$HOME/{USUAL_PLACE}/.venv/bin/python" '
        '"$(dirname "$(readlink -f "$(command -v sv-gui)")")/python" "$ours" python3; fi',
        'for python; do if "$python" -P -c "import sv_gui.version" </dev/null >/dev/null 2>&1',
        'then exec "$python" -P -c "$0" "$silence"; fi; done',
        "echo sv-gui:missing",
    )
)
_MARK = re.compile(r"sv-gui:(login|missing|found|ready) ?(.*)")


class Login:
    """Once `complete` returns, the process's standard streams are the steward's."""

    def __init__(self, host: Host, prompter: Prompter | None) -> None:
        self._host, self._prompter = host, prompter
        self._marks: dict[str, str] = {}

    def complete(self, patience_s: float, silence_s: float, stopped: Callable[[], bool]) -> None:
        """Raises HostError, having ended ssh."""
        with ExitStack() as cleanup:
            try:
                asking = self._prompter if _CAN_ASK else None
                prompts = cleanup.enter_context(closing(Prompts(asking))) if asking else None
                there = shlex.join(["exec", "sh", "-c", _SCRIPT, _STEWARD])
                command = ["ssh", *_OPTIONS, *self._host.ssh_arguments, there]
                self.process = piped(command, {**os.environ, **(prompts.environment if prompts else {})})
            except OSError as error:
                raise HostError(N_(f"ssh could not be started ({error}). Is the OpenSSH client installed?")) from error
            self._last_words = LastWords(self.process)
            try:
                self._await(prompts, patience_s, silence_s, stopped)
            except BaseException:
                self.end()
                raise

    def end(self, grace_s: float = 0.0) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_s)
        # Not killed, so that ssh can put back a terminal on which it was asking for a password.
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()

    def _await(self, prompts: Prompts | None, patience_s: float, silence_s: float, stopped: Callable[[], bool]) -> None:
        reader = threading.Thread(target=self._converse, args=(silence_s,), daemon=True)
        reader.start()
        # There, ssh asks by itself, and nothing here can tell when.
        attended = prompts is None and (os.isatty(0) or os.isatty(2) or "SSH_ASKPASS" in os.environ)
        waited_s = 0.0
        while reader.is_alive():
            if prompts:
                prompts.attend()
            question = prompts and prompts.question
            if stopped() or (question and question.declined):
                raise HostError(N_(f"The login to {self._host} was cancelled."))
            waited_s = 0.0 if question or (attended and not self._marks) else waited_s + _POLL_S
            if waited_s > patience_s * (4 if self._marks else 1):
                raise HostError(N_(f"{self._host} gave no answer for {waited_s:.0f} s. Check its address and port."))
            reader.join(_POLL_S)
        if error := self._failure():
            raise error

    def _converse(self, silence_s: float) -> None:
        sink, source = self.process.stdin, self.process.stdout
        assert sink is not None and source is not None
        place = self._host.installed_in or ""
        # The same path is right wherever a file system is shared.
        told = ("." if place == "~" else place.removeprefix("~/"), sys.executable, str(silence_s))
        with suppress(OSError, ValueError):
            sink.write("".join(f"{line}\n" for line in told).encode())
            sink.flush()
            # Unbuffered, since what follows is the link's. Start-up scripts may print what they like.
            with open(source.fileno(), "rb", buffering=0, closefd=False) as lines:
                while not self._marks.keys() & {"ready", "missing"} and (line := lines.readline(4096)):
                    if mark := _MARK.search(line.decode(errors="replace").strip()):
                        self._marks[mark[1]] = mark[2]

    def _failure(self) -> HostError | None:
        host, marks = self._host, self._marks
        version, _, python = marks.get("found", "").partition(" ")
        if "missing" in marks:
            cause = N_(
                f"SV GUI was not found on {host}. Say where it is installed there, or install it, "
                "which needs Python 3.11 or later, by running this here:"
            )
            return HostError(cause, install_command(host, None))
        if version not in ("", VERSION):
            cause = N_(
                f"{host} has SV GUI {version[:40]}, and this is {VERSION}. To make them the same, run this here:"
            )
            return HostError(cause, install_command(host, python))
        if "ready" in marks:
            return None
        self.end(1)
        lines = self._last_words.lines()
        if version and self.process.returncode != 255:
            cause = N_(f"SV GUI on {host} cannot start ({''.join(lines[-1:])}). To install it again, run this here:")
            return HostError(cause, install_command(host, python))
        # The warning about a changed key is long, and all of it matters.
        said = "\n".join(line for line in lines[-20:] if line.strip("@"))
        if marks:
            return HostError(N_(f"The login to {host} ended before SV GUI had started there."), said=said)
        if "Host key verification failed" in said:
            return HostError(N_(f"ssh does not trust the key of {host}, and did not log in."), said=said)
        return HostError(N_(f"ssh could not log in to {host}. Check its address, user, port and key file."), said=said)
