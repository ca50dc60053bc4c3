"""Brings ssh's own questions to the app while it logs in. Answers pass through, and are kept nowhere."""

import select
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

_MAX_QUESTION_BYTES = 2**14


class Question:
    """A notice, such as to touch a security key, takes no answer: ssh withdraws it."""

    def __init__(self, asker: socket.socket) -> None:
        self._asker, self.declined = asker, False
        self.closed = threading.Event()
        asker.settimeout(5)
        asked = b""
        with suppress(OSError):
            while b"\0" not in asked and (piece := asker.recv(_MAX_QUESTION_BYTES - len(asked))):
                asked += piece
        hint, _, self.text = asked.decode(errors="replace").strip("\0 ").partition("\n")
        # ssh gives no hint with its question about a host key.
        yes_or_no = hint == "confirm" or "(yes/no" in self.text
        self.kind: Literal["notice", "confirm", "secret"]
        self.kind = "notice" if hint == "none" else "confirm" if yes_or_no else "secret"

    def answer(self, text: str) -> None:
        with suppress(OSError):
            self._asker.sendall(text.encode(errors="replace") + b"\n")

    def decline(self) -> None:
        """Gives up the whole login. ssh itself would only ask again."""
        self.declined = True

    def asker_has_left(self) -> bool:
        return bool(select.select([self._asker], [], [], 0)[0])

    def close(self) -> None:
        self._asker.close()
        self.closed.set()


Prompter = Callable[[Question], None]


class Prompts:
    """Listens in a folder that only this user can enter. `prompter` must not wait for the answer."""

    def __init__(self, prompter: Prompter) -> None:
        self._prompter, self._folder = prompter, TemporaryDirectory(prefix="sv-gui-")
        self.question: Question | None = None
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(path := f"{self._folder.name}/ask")
        self._listener.listen()
        self.environment = {
            "SSH_ASKPASS": str(Path(__file__).with_name("askpass.sh")),
            "SSH_ASKPASS_REQUIRE": "force",
            "SV_GUI_ASKPASS_PYTHON": sys.executable,
            "SV_GUI_ASKPASS_SOCKET": path,
        }

    def attend(self) -> None:
        """Call it often: it notices a new question, and one that is over."""
        if self.question and self.question.asker_has_left():
            self.question.close()
            self.question = None
        if self.question is None and select.select([self._listener], [], [], 0)[0]:
            self.question = Question(self._listener.accept()[0])
            self._prompter(self.question)

    def close(self) -> None:
        if self.question:
            self.question.close()
        self._listener.close()
        self._folder.cleanup()
