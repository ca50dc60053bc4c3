"""The WGSL of each operation, with its sizes written in."""

import math
from dataclasses import dataclass
from itertools import product

from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.base import POISON_BYTE

# WebGPU guarantees this many invocations in a workgroup, and this many workgroups along each axis.
THREADS, MAX_GROUPS = 256, 65_535
# Each workgroup makes a 64×64 tile, 16 terms at a time, and each invocation 4×4 outputs of it.
TILE, STEP, _EACH = 64, 16, range(4)
_TYPES = {"fp64": "f64", "fp32": "f32", "fp16": "f16"}
_ELEMENTWISE = {"add": "in0[i] + in1[i]", "fma": "in0[i] * in1[i] + in2[i]", "copy": "in0[i]"}
_MAIN = f"""@compute @workgroup_size({THREADS})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32)"""


@dataclass(frozen=True)
class Shader:
    name: str
    code: str
    grid: tuple[int, ...]


def _buffers(inputs: list[str], output: str) -> str:
    lines = ["enable f16;"] * ("f16" in inputs)
    lines += [f"@group(0) @binding({at}) var<storage> in{at}: array<{t}>;" for at, t in enumerate(inputs)]
    lines.append(f"@group(0) @binding({len(inputs)}) var<storage, read_write> out: array<{output}>;\n")
    return "\n".join(lines)


def _folded(groups: int) -> tuple[tuple[int, int], str]:
    """A line of workgroups laid over two axes, and the expression that numbers them."""
    width = math.ceil(groups / math.ceil(groups / MAX_GROUPS))
    return (width, math.ceil(groups / width)), f"(group.y * {width}u + group.x)"


def _for_each(name: str, buffers: str, count: int, statement: str) -> Shader:
    grid, number = _folded(math.ceil(count / THREADS))
    body = f"let i = {number} * {THREADS}u + lane; if i < {count}u {{ {statement} }}"
    return Shader(name, f"{buffers}{_MAIN} {{ {body} }}", grid)


def poison_shader(words: int) -> Shader:
    return _for_each("poison", _buffers([], "u32"), words, f"out[i] = {POISON_BYTE * 0x01010101}u;")


def compare_shader(words: int) -> Shader:
    """Leaves the complement of the first differing word's index in a cleared buffer."""
    statement = "if in0[i] != in1[i] { atomicMax(&out[0], ~i); }"
    return _for_each("compare", _buffers(["u32"] * 2, "atomic<u32>"), words, statement)


def shader_for(problem: Problem) -> Shader:
    name, stored = problem.signature.name, _TYPES[problem.output.element.name]
    buffers = _buffers([_TYPES[tensor.element.name] for tensor in problem.inputs], stored)
    sums = "f64" if stored == "f64" else "f32"
    if name in _ELEMENTWISE:
        count = problem.rows * problem.columns
        return _for_each(f"{name} shader", buffers, count, f"out[i] = {_ELEMENTWISE[name]};")
    return _row_sum(problem, buffers, sums) if name == "sum" else _product(problem, buffers, sums, stored)


def _row_sum(problem: Problem, buffers: str, sums: str) -> Shader:
    grid, number = _folded(problem.rows)
    code = f"""{buffers}var<workgroup> partial: array<{sums}, {THREADS}>;
{_MAIN} {{
    let row = {number};
    if row >= {problem.rows}u {{ return; }}
    var total = {sums}(0);
    for (var k = lane; k < {problem.terms}u; k += {THREADS}u) {{
        total += {sums}(in0[row * {problem.terms}u + k]);
    }}
    partial[lane] = total;
    for (var span = {THREADS // 2}u; span > 0u; span /= 2u) {{
        workgroupBarrier();
        if lane < span {{ partial[lane] += partial[lane + span]; }}
    }}
    if lane == 0u {{ out[row] = partial[0]; }}
}}"""
    return Shader(N_("row sum shader"), code, grid)


def _product(problem: Problem, buffers: str, sums: str, stored: str) -> Shader:
    *batch, rows, columns = problem.output.shape
    depth = problem.terms
    # Written out, since not every driver unrolls loops, and an indexed array would leave the registers.
    loads = "\n".join(
        f"""{{ let r = group.{axis} * {TILE}u + y * 4u + {i}u; var value = {sums}(0);
            if r < {count}u && k < {depth}u {{
                value = {sums}(in{at}[(group.z * {count}u + r) * {depth}u + k]); }}
            {side}[{i}] = value; }}"""
        for (at, side, axis, count), i in product(((0, "a", "y", rows), (1, "b", "x", columns)), _EACH)
    )
    terms = "\n".join(
        f"a = left[{k}][y]; b = right[{k}][x]; " + " ".join(f"sum{i} += a[{i}] * b;" for i in _EACH)
        for k in range(STEP)
    )
    stores = "\n".join(
        f"""if row + {i}u < {rows}u && column + {j}u < {columns}u {{
            out[(group.z * {rows}u + row + {i}u) * {columns}u + column + {j}u] = {stored}(sum{i}[{j}]); }}"""
        for i, j in product(_EACH, _EACH)
    )
    # One more vector in each line keeps the invocations that fill a column on different memory banks.
    tile = f"array<array<vec4<{sums}>, {TILE // 4 + (sums == 'f32')}>, {STEP}>"
    code = f"""{buffers}var<workgroup> left: {tile};
var<workgroup> right: {tile};
{_MAIN} {{
    let x = lane % {STEP}u; let y = lane / {STEP}u;
    {" ".join(f"var {name} = vec4<{sums}>();" for name in ("a", "b", *(f"sum{i}" for i in _EACH)))}
    for (var start = 0u; start < {depth}u; start += {STEP}u) {{
        let k = start + x;
        {loads}
        left[x][y] = a; right[x][y] = b;
        workgroupBarrier();
        {terms}
        workgroupBarrier();
    }}
    let row = group.y * {TILE}u + y * 4u; let column = group.x * {TILE}u + x * 4u;
    {stores}
}}"""
    grid = (math.ceil(columns / TILE), math.ceil(rows / TILE), math.prod(batch))
    return Shader(N_("tiled product shader"), code, grid)
