"""From operation and format to the function that XLA compiles."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from sv_gui.language import N_
from sv_gui.operations.formats import Element
from sv_gui.operations.problem import Problem
from sv_gui.operations.signatures import CONV_STRIDE

_PACKED = {"bf16": jnp.bfloat16, "e4m3": jnp.float8_e4m3fn}


def dtype_of(element: Element) -> Any:
    return jnp.dtype(_PACKED.get(element.name, element.storage))


def precision_for(dtype: str) -> Any:
    """By default an fp32 product is tf32 on a GPU and bf16 on a TPU, and fp8 sums are cut short."""
    if dtype == "tf32":
        return lax.Precision.HIGH
    return lax.Precision.HIGHEST if dtype in ("fp64", "fp32", "fp8") else lax.Precision.DEFAULT


def build_function(problem: Problem) -> tuple[str, Callable[..., Any]]:
    """The function's result is still to be rounded to the output's format."""
    form, output = problem.form, dtype_of(problem.output.element)
    sums = output if form.is_integer or form.name == "fp64" else jnp.float32
    exact = {"precision": precision_for(form.name), "preferred_element_type": sums}

    def product(a: Any, b: Any) -> Any:
        return jnp.einsum("...mk,...nk->...mn", a, b, **exact)

    def convolution(images: Any, filters: Any) -> Any:
        layout = ("NHWC", "OHWI", "NHWC")
        # cuDNN has no narrow input with a wide output, but sums in fp32 all the same.
        return lax.conv_general_dilated(
            images, filters, (CONV_STRIDE,) * 2, "VALID", None, None, layout, precision=exact["precision"]
        )

    def attention(queries: Any, keys: Any, values: Any) -> Any:
        weights = jax.nn.softmax(product(queries, keys) / math.sqrt(problem.columns))
        return jnp.matmul(weights.astype(values.dtype), values, **exact)

    functions: dict[str, tuple[str, Callable[..., Any]]] = {
        "matmul": ("jax.numpy.einsum", product),
        "bmm": ("jax.numpy.einsum", product),
        "conv2d": ("jax.lax.conv_general_dilated", convolution),
        "attention": (N_("two products around jax.nn.softmax"), attention),
        "add": ("jax.numpy.add", jnp.add),
        "fma": ("a * b + c", lambda a, b, c: a * b + c),
        "sum": ("jax.numpy.sum", lambda a: jnp.sum(a, 1, output, keepdims=True)),
        "copy": ("jax.numpy.copy", jnp.copy),
    }
    return functions[problem.signature.name]
