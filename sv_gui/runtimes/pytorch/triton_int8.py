"""An int8 product for Hopper and later, where torch's own still uses an older generation's kernel."""

from collections.abc import Callable

import triton
import triton.language as tl
from torch import Tensor
from triton.tools.tensor_descriptor import TensorDescriptor

from sv_gui.language import N_

_ROWS, _COLUMNS, _DEPTH = 128, 256, 128
# Neighbouring programs share this many rows of tiles, so that their operands stay in the cache.
_BAND = 8
DESCRIPTION = N_(f"our own Triton {triton.__version__} kernel, in tiles of {_ROWS}×{_COLUMNS}×{_DEPTH}")


@triton.jit(do_not_specialize=["m", "k"])  # type: ignore[untyped-decorator, unused-ignore]
def int8_tiles(
    left: tl.tensor_descriptor,
    right: tl.tensor_descriptor,
    output: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    rows: tl.constexpr,
    columns: tl.constexpr,
    depth: tl.constexpr,
    band: tl.constexpr,
) -> None:
    tiles_down, tiles_across = tl.cdiv(m, rows), tl.cdiv(n, columns)
    tile = tl.program_id(0)
    top = tile // (band * tiles_across) * band
    height, within = tl.minimum(band, tiles_down - top), tile % (band * tiles_across)
    row, column = (top + within % height) * rows, within // height * columns
    sums = tl.zeros((rows, columns), tl.int32)
    for step in range(tl.cdiv(k, depth)):
        sums = tl.dot(left.load([row, step * depth]), right.load([column, step * depth]).T, sums, out_dtype=tl.int32)
    down, across = row + tl.arange(0, rows)[:, None], column + tl.arange(0, columns)[None, :]
    tl.store(output + down.to(tl.int64) * n + across, sums, (down < m) & (across < n))


def int8_product(a: Tensor, b: Tensor, out: Tensor) -> Callable[[], Tensor]:
    left, right = (
        TensorDescriptor.from_tensor(a, [_ROWS, _DEPTH]),
        TensorDescriptor.from_tensor(b, [_COLUMNS, _DEPTH]),
    )
    (m, k), n = a.shape, b.shape[0]
    programs = triton.cdiv(m, _ROWS) * triton.cdiv(n, _COLUMNS)

    def run() -> Tensor:
        int8_tiles[programs,](left, right, out, m, n, k, _ROWS, _COLUMNS, _DEPTH, _BAND, num_warps=8, num_stages=4)
        return out

    return run
