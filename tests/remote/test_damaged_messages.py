"""However a real worker's words are damaged on the way, the case ends in a clear error or exactly as it would have."""

import io
import os
import queue
import threading
import zlib

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sv_gui.engine.duplex import Duplex
from sv_gui.engine.process import Worker, WorkerLost
from sv_gui.engine.supervisor import Supervisor
from sv_gui.protocol import link, messages
from sv_gui.protocol.lines import line_of
from sv_gui.version import VERSION
from tests.support.runs import cpu_case

SEEDED = settings(max_examples=400, derandomize=True, database=None, deadline=None)
PIECES = st.binary(max_size=12) | st.sampled_from(
    [b"\n", b"7", b"-", b"e9", b'"', b"null", b"]", b"[" * 5000, b"\x1b["]
)
DAMAGE = st.lists(st.tuples(st.floats(0, 1), PIECES, st.integers(0, 3) | st.integers(0, 400)), min_size=1, max_size=3)


def damaged(stream, damage):
    for share, inserted, removed in damage:
        at = int(share * len(stream))
        stream = stream[:at] + inserted + stream[at + removed :]
    return stream


@pytest.fixture(scope="module")
def said(lab):
    cpu, heard = lab.inventory(["numpy"]).devices[0], []
    facts = lab.run_case(cpu, cpu_case(), messages.Budget(measure_s=0.002), threading.Event(), heard.append)
    return [messages.Hello(VERSION), *heard, messages.Done(facts)]


class Replay(Worker):
    def __init__(self, stream):
        super().__init__()
        self.killed = False
        self._replies.put(self._relay(io.BytesIO(stream)) or WorkerLost("The worker closed its output."))

    def send(self, request):
        pass

    def kill(self):
        self.killed = True


def answer_of(worker, progress=lambda _: None):
    request, stop = messages.Open(), threading.Event()
    return Supervisor(None).ask(worker, request, messages.Done, patience_s=5, stop=stop, progress=progress)


def test_undamaged_words_arrive(said):
    assert answer_of(Replay(b"".join(map(line_of, said)))) == said[-1]


@SEEDED
@given(damage=DAMAGE)
def test_damage_anywhere_in_a_workers_output(said, damage):
    worker, heard = Replay(damaged(b"".join(map(line_of, said)), damage)), []
    try:
        assert answer_of(worker, heard.append) == said[-1]
    except WorkerLost as lost:
        assert worker.killed and str(lost).startswith("The worker ") and str(lost).isprintable()
        assert len(str(lost)) < 500
    assert all(news in said for news in heard)


@SEEDED
@given(data=st.data())
def test_one_changed_digit_of_a_result_never_passes(said, data):
    line = bytearray(line_of(said[-1]))
    at = data.draw(st.sampled_from([at for at, sign in enumerate(line) if chr(sign).isdigit()]))
    line[at] = ord("0") + (line[at] - ord("0") + data.draw(st.integers(1, 9))) % 10
    with pytest.raises(WorkerLost, match="rubbish"):
        answer_of(Replay(line_of(said[0]) + line))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"type":"Novel"}', "rubbish"),
        (b'{"type":"Done","facts":7}', "rubbish"),
        (b'{"type":"Step","x":' + b"[" * 100_000, "rubbish"),
        (b'{"type":"Expected","projections":null}', "out of turn"),
        (b'{"type":"Hello","version":"99"}', "version 99"),
    ],
    ids=["unknown", "mistyped", "nested", "unasked", "newer"],
)
def test_a_whole_line_that_is_no_answer(said, body, words):
    with pytest.raises(WorkerLost, match=words):
        answer_of(Replay(line_of(said[0]) + b"[%10d,%s]\n" % (zlib.crc32(body), body)))


@settings(SEEDED, max_examples=150)
@given(damage=DAMAGE)
def test_damage_anywhere_on_a_link(said, tmp_path_factory, damage):
    frames, heard, ended = [link.Said(1, reply) for reply in said], [], queue.SimpleQueue()
    path = tmp_path_factory.getbasetemp() / "link"
    path.write_bytes(damaged(b"".join(map(line_of, frames)), damage))
    with path.open("rb") as source:
        sink = open(os.devnull, "wb")  # noqa: PTH123, SIM115
        Duplex(source, sink, msgspec.json.Decoder(link.Answer), 30, heard.append, ended.put).start()
        how = ended.get(timeout=10)
    assert all(frame in frames for frame in heard)
    assert how.endswith(("carried a damaged message.", "was dropped."))
