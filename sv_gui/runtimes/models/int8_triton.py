"""One token's product with int8 weights, which reads each weight's byte once and writes no wider copy."""

import triton
import triton.language as tl
from torch import Tensor

_ROWS, _DEPTH = 8, 1024


@triton.jit  # type: ignore[untyped-decorator, unused-ignore]
def int8_rows(
    inputs: tl.tensor,
    weights: tl.tensor,
    scales: tl.tensor,
    output: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    rows: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    down = tl.program_id(0) * rows + tl.arange(0, rows)
    sums = tl.zeros((rows, depth), tl.float32)
    for start in range(0, k, depth):
        across = start + tl.arange(0, depth)
        inside = (down[:, None] < n) & (across[None, :] < k)
        whole = tl.load(weights + down[:, None].to(tl.int64) * k + across[None, :], inside, 0)
        sums += whole.to(tl.float32) * tl.load(inputs + across, across < k, 0).to(tl.float32)[None, :]
    tl.store(output + down, tl.sum(sums, 1) * tl.load(scales + down, down < n).to(tl.float32), down < n)


def row_product(inputs: Tensor, whole: Tensor, scales: Tensor) -> Tensor:
    n, k = whole.shape
    output = inputs.new_empty((1, n))
    int8_rows[triton.cdiv(n, _ROWS),](inputs, whole, scales, output, n, k, _ROWS, _DEPTH)
    return output
