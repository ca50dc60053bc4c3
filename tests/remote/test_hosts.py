"""Hosts as people type and save them. Nothing here starts ssh."""

import pytest

import sv_gui
from sv_gui import Host
from sv_gui.engine.host import host_named
from sv_gui.store.hosts import replace_host, saved_hosts
from tests.support.runs import command


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("\ufeff box\r\n", Host("box")),
        ("ada@box:2222", Host("box", "ada", 2222)),
        ("SSH://ada@box:2222/", Host("box", "ada", 2222)),
        ("ssh ada@box", Host("box", "ada")),
        ("ssh -p 2222 ada@box", Host("box", "ada", 2222)),
        ("ssh ada@box -p2222", Host("box", "ada", 2222)),
        ("ada@corp@box", Host("box", "ada@corp")),
        ("::1", Host("::1")),
        ("[::1]:2222", Host("::1", port=2222)),
    ],
)
def test_an_address_as_typed(typed, host):
    assert host_named(typed) == host == host_named(str(host))


@pytest.mark.parametrize(
    "given",
    [
        {"address": ""},
        {"address": "-oProxyCommand=true"},
        {"address": "ssh -L 1:b:2 box"},
        {"address": "box; true"},
        {"address": "box\nbox"},
        {"address": "b" * 10**6},
        {"address": "box", "user": "$(true)"},
        {"address": "ada@box", "user": "bob"},
        {"address": "box:70000"},
        {"address": "box", "port": "2²"},
        {"address": "box", "key_file": "no such key"},
        {"address": 7},
    ],
    ids=lambda given: repr(given)[:50],
)
def test_what_is_no_host_is_refused(given):
    with pytest.raises(ValueError, match=r"address|user|port|key file|host"):
        host_named(**given)


def test_a_detail_without_a_host_is_never_run_here():
    done = command("run", "--user", "ada")
    assert done.returncode == 2 and "needs --host" in done.stderr
    with pytest.raises(ValueError, match="not both"):
        sv_gui.run(lab=sv_gui.Lab(), host="box")


def test_the_list_survives_an_editor_and_a_damaged_one_is_not_overwritten(data_folder):
    replace_host(None, Host("b"))
    replace_host(Host("b"), Host("a", port=2222))
    path = data_folder / "hosts.json"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert saved_hosts() == [Host("a", port=2222)]
    path.write_text(damaged := '[{"address": "-x"}]')
    with pytest.raises(ValueError, match="is damaged"):
        replace_host(None, Host("c"))
    assert path.read_text() == damaged
