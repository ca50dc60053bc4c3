import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sv_gui.operations.copying import Copying
from sv_gui.operations.staging import Mark

shapes = st.lists(st.integers(1, 40), min_size=2, max_size=3).map(tuple)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.tuples(shapes, st.booleans()), min_size=1, max_size=3))
def test_bytes_are_in_place_by_the_time_that_they_are_announced(layouts):
    buffer, pairs, start, told = np.zeros(sum(np.prod(shape) for shape, _ in layouts), np.int16), [], 0, []
    for shape, flipped in layouts:
        target = buffer[start : (start := start + np.prod(shape))].reshape(shape)
        target = target.mT if flipped else target
        pairs.append((target, np.arange(target.size).reshape(target.shape).astype(np.int16) | 1))
    Copying(pairs, 3, 4, lambda size: told.append((size, buffer[: None if size is None else size // 2].all()))).finish()
    assert all(np.array_equal(*pair) for pair in pairs)
    assert all(in_place for _, in_place in told)
    assert [size is None for size, _ in told] == [*[False] * (len(told) - 1), True]


def test_an_earlier_requests_mark_releases_nothing_of_the_next():
    buffer = np.zeros(64, np.uint8)
    Mark(buffer, 1).tell(None)
    arrivals = Mark(buffer, 2).arrivals()
    assert next(arrivals) == 0
    Mark(buffer, 2).tell(500)
    assert next(arrivals) == 500
    Mark(buffer, 2).tell(None)
    assert list(arrivals) == []
