"""A real sshd on loopback with keys, configuration and a home of its own, and a proxy to put in front of it."""

import getpass
import os
import queue
import shlex
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

SSHD = shutil.which("sshd", path=f"/usr/sbin{os.pathsep}{os.environ.get('PATH', '')}")
SSH = shutil.which("ssh")
ALIAS, BEHIND_A_JUMP, PASSPHRASE = "far-away", "farther", "open sesame"


def new_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def _root_is_locked():
    """Without PAM, sshd turns away an account whose password is locked. Only root's sshd can see that."""
    return os.geteuid() == 0 and "root:!" in Path("/etc/shadow").read_text()


class Server:
    """`path` leads to an `ssh` that reads this rig's configuration, and never the user's own."""

    def __init__(self, folder):
        self.folder, self.user = folder, getpass.getuser()
        self.home, self.data, self.planted, self.temporary, programs = (
            folder / name for name in ("home", "data", "planted", "tmp", "bin")
        )
        for made in (self.home, self.planted, self.temporary, programs):
            made.mkdir()
        self.key, self.locked_key, self.known_hosts = folder / "key", folder / "locked key", folder / "known_hosts"
        (folder / "authorized").write_text(new_key(self.key) + new_key(self.locked_key, PASSPHRASE))
        self._host_key = new_key(folder / "host_key")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._configure()
        (programs / "ssh").write_text(f'#!/bin/sh\nexec {SSH} -F {shlex.quote(str(folder / "config"))} "$@"\n')
        (programs / "ssh").chmod(0o755)
        self.path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        self.log = folder / "sshd.log"
        self._process = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", self.log])
        while not (self.log.exists() and "listening" in self.log.read_text()):
            assert self._process.poll() is None, self.log.read_text()
            time.sleep(0.02)
        self.reset()

    def _configure(self):
        there = {"HOME": self.home, "SV_GUI_DATA_DIR": self.data, "TMPDIR": self.temporary, "PYTHONPATH": self.planted}
        (self.folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.folder}/host_key\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {self.folder}/authorized\nPermitUserRC no\nKbdInteractiveAuthentication no\n"
            f"UsePAM {'yes' if _root_is_locked() else 'no'}\n"
            f"SetEnv OMP_WAIT_POLICY=PASSIVE {' '.join(f'{name}={value}' for name, value in there.items())}\n"
        )
        (self.folder / "config").write_text(
            f"Host {ALIAS} jump {BEHIND_A_JUMP}\n IdentityFile {self.key}\nHost {BEHIND_A_JUMP}\n ProxyJump jump\n"
            f"Host *\n HostName 127.0.0.1\n Port {self.port}\n HostKeyAlias rig\n IdentityFile {self.folder}/none\n"
            f" IdentitiesOnly yes\n IdentityAgent none\n UserKnownHostsFile {self.known_hosts}\n"
            " GlobalKnownHostsFile /dev/null\n UpdateHostKeys no\n"
            # A common setting, which would leave a daemon behind.
            f"Host {ALIAS}\n ControlMaster auto\n ControlPersist 60\n ControlPath {self.folder}/c%p\n"
        )

    def reset(self):
        self.known_hosts.write_text(f"rig {self._host_key}")
        shutil.rmtree(self.data, ignore_errors=True)
        self.plant("")

    def plant(self, code, worker="numpy"):
        """Runs code at the start of that machine's workers; with no worker named, of every Python there."""
        condition = f"sys.argv[-1] == {worker!r}" if worker else "True"
        (self.planted / "sitecustomize.py").write_text(
            f"import os, sys, time\nsys.dont_write_bytecode = True\nif {condition}: exec({code!r})\n"
        )
        shutil.rmtree(self.planted / "__pycache__", ignore_errors=True)

    @property
    def logins(self):
        return self.log.read_text().count("Accepted publickey")

    def processes(self):
        """The stewards and workers on that machine."""
        found = []
        for child in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "python" in child.name():
                    found.append(child)
        return found

    def close(self):
        for process in [*psutil.Process(self._process.pid).children(recursive=True), self._process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()


class Proxy:
    """Delays everything by `delay_s` each way. It can drop its connections, or keep them and pass nothing."""

    def __init__(self, target_port, delay_s=0.0):
        self._target, self.delay_s, self.silent, self._sockets = ("127.0.0.1", target_port), delay_s, False, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                pair = [self._listener.accept()[0], socket.create_connection(self._target)]
                self._sockets += pair
                for source, sink in (pair, pair[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=(source, under_way), daemon=True).start()
                    threading.Thread(target=self._give, args=(sink, under_way), daemon=True).start()

    def _take(self, source, under_way):
        with suppress(OSError):
            while piece := source.recv(2**16):
                under_way.put((time.monotonic() + self.delay_s, piece))
        under_way.put(None)

    def _give(self, sink, under_way):
        with suppress(OSError):
            for due, piece in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                if not self.silent:
                    sink.sendall(piece)
            if not self.silent:
                sink.shutdown(socket.SHUT_WR)

    def drop(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as connection:
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.append(self._listener)
        self.drop()
