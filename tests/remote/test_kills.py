"""A few of the kills that tests/benchmarks/kills.py makes by the hundred."""

import os
import random

import pytest

from tests.remote.kills import SIGN_IN, killed_run
from tests.remote.rig import ALIAS


@pytest.mark.parametrize("options", [(), ("--host", ALIAS)], ids=["here", "there"])
def test_kills_at_random_moments_lose_nothing_and_leave_nothing(server, tmp_path, monkeypatch, options):
    log, chance = tmp_path / "pids", random.Random(8)
    server.plant(SIGN_IN.format(path=str(log)), worker=None)
    monkeypatch.setenv("PYTHONPATH", str(server.planted), prepend=os.pathsep)
    kills = [killed_run(victim, chance.randint(1, 4), log, options, chance) for victim in ("app", "group", "helper")]
    assert [kill.faults for kill in kills] == [[], [], []]
    assert all(kill.finished for kill in kills)
