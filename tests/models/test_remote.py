import sv_gui
from tests.remote.conftest import _sshd, server  # noqa: F401
from tests.remote.rig import ALIAS


def test_a_model_runs_on_another_machine_with_live_tokens(server, folder_with, plant):  # noqa: F811
    plant("os.abort()", worker="torch")
    heard, listener = [], sv_gui.Listener()
    listener.on_samples = heard.append
    run = sv_gui.model(folder_with(), host=ALIAS, device="cpu", threads=1, tokens=8, listener=listener)
    assert run.ok, run
    assert len(heard) > 100 and sv_gui.verify(run.path).ok
