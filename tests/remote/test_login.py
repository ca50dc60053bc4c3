"""Every way in which a login fails names its cause, and a wrong install gets the command that fixes it."""

import io
import socket
import subprocess
import sys
import tarfile

import pytest

from sv_gui import Host, HostError, Lab
from sv_gui.version import VERSION
from tests.remote.rig import ALIAS, BEHIND_A_JUMP, new_key
from tests.support.runs import QUICK, command, quick_run

STAND_IN = """#!/bin/sh
case $2 in
  venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python";;
  pip) echo "$@" >> "$HOME/pip.log";;
  *) exec {python} "$@";;
esac
"""


def refusal(host, **options):
    with pytest.raises(HostError) as raised, Lab(host=host, **options) as lab:
        lab.connect()
    return raised.value


def test_a_closed_port_is_bad_input_and_leaves_no_record(server, data_folder):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = command("run", *QUICK, "--host", f"{ALIAS}:{deaf.getsockname()[1]}")
    assert done.returncode == 2 and "Connection refused" in done.stderr
    assert not list(data_folder.rglob("*.j*"))


def test_a_host_that_never_answers_is_given_up(server, proxy):
    proxy.silent = True
    assert "gave no answer" in str(refusal(Host(ALIAS, port=proxy.port), patience_s=0.5, prompter=print))


def test_a_key_that_is_turned_away(server, tmp_path):
    new_key(tmp_path / "stranger")
    assert "Permission denied" in refusal(Host("127.0.0.1", key_file=str(tmp_path / "stranger"))).said


def test_host_key_checks_stay_on(server, tmp_path):
    logins, asked = server.logins, []
    server.known_hosts.write_text("")
    assert "Host key verification failed" in refusal(ALIAS).said and not server.known_hosts.read_text()
    server.known_hosts.write_text(f"rig {new_key(tmp_path / 'other')}")
    assert "IDENTIFICATION HAS CHANGED" in refusal(ALIAS, prompter=asked.append).said
    assert server.logins == logins and not asked


def test_without_an_ssh_client(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "OpenSSH client" in str(refusal(ALIAS))


def test_what_start_up_scripts_print_disturbs_nothing(server):
    server.plant("print('Welcome!', end='', flush=True); os.write(2, b'\\xff')", worker=None)
    assert quick_run(None, host=ALIAS).ok


def test_a_jump_host_of_the_users_configuration_is_used(server):
    logins = server.logins
    assert quick_run(None, host=BEHIND_A_JUMP).ok and server.logins == logins + 2


def run_the_fix(server, error):
    """With stand-ins for venv and pip there, which would download. Returns what pip was asked."""
    (log := server.home / "pip.log").write_text("")
    # A real login would find the real python3.
    (ssh := server.home / "ssh").write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    environment = {"PATH": f"{server.home}:/usr/bin:/bin", "HOME": str(server.home)}
    subprocess.run(error.command, shell=True, check=True, env=environment)
    with tarfile.open(fileobj=io.BytesIO((server.home / "sv-gui.tar.gz").read_bytes())) as sent:
        assert VERSION.encode() in sent.extractfile("sv_gui/version.py").read()
    return log.read_text()


@pytest.fixture
def stand_in(server):
    (python := server.home / "python3").write_text(STAND_IN.format(python="false"))
    python.chmod(0o755)
    return python


def test_a_missing_install_gets_a_command_that_installs_where_the_login_looks(server, stand_in):
    error = refusal(Host(ALIAS, installed_in="~/my apps/it's here"))
    assert "was not found" in error.cause and "install ./sv-gui.tar.gz" in run_the_fix(server, error)
    (server.home / "my apps/it's here/.venv/bin/python").write_text(STAND_IN.format(python=sys.executable))
    assert quick_run(None, host=Host(ALIAS, installed_in="~/my apps/it's here")).ok


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("import sv_gui.version as v; v.VERSION = '0.0.1'", f"has SV GUI 0.0.1, and this is {VERSION}"),
        ("sys.modules['filelock'] = None", "cannot start (ModuleNotFoundError"),
    ],
)
def test_another_version_or_a_broken_one_gets_a_command_that_replaces_it(server, stand_in, damage, words):
    server.plant(f"sys.executable = {str(stand_in)!r}\n{damage}", worker=None)
    error = refusal(ALIAS)
    assert words in error.cause and "--force-reinstall" in run_the_fix(server, error)
