"""A few of the kills that tests/benchmarks/kills.py makes by the hundred."""

import os
import random

import pytest

from tests.remote.kills import SIGN_IN, killed_run, whole_run_s
from tests.remote.rig import ALIAS


@pytest.mark.parametrize("options", [(), ("--host", ALIAS)], ids=["here", "there"])
def test_kills_at_random_moments_lose_nothing_and_leave_nothing(server, tmp_path, monkeypatch, options):
    log, chance = tmp_path / "pids", random.Random(8)
    server.plant(SIGN_IN.format(path=str(log)), worker=None)
    monkeypatch.setenv("PYTHONPATH", str(server.planted), prepend=os.pathsep)
    whole_s = whole_run_s(options)
    shares = {"app": chance.uniform(0.5, 0.8), "group": chance.uniform(0.6, 0.9), "helper": chance.uniform(0.3, 0.7)}
    kills = [killed_run(victim, share * whole_s, log, options, chance) for victim, share in shares.items()]
    assert [kill.faults for kill in kills] == [[], [], []]
    assert any(kill.finished for kill in kills)
