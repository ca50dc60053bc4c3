import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.remote.rig import SSHD, Proxy, Server


@pytest.fixture(scope="session")
def _sshd():
    if SSHD is None:
        pytest.skip("OpenSSH's server is not installed")
    # A short path, since a socket's may have about a hundred characters.
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as started:
        yield started


@pytest.fixture
def server(_sshd, monkeypatch, data_folder):
    monkeypatch.setenv("PATH", _sshd.path)
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "never")
    _sshd.reset()
    return _sshd


@pytest.fixture
def proxy(server):
    with closing(Proxy(server.port)) as started:
        yield started
