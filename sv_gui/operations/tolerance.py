"""How far a healthy output may lie from float64, derived from format, accumulator and depth."""

import math
from dataclasses import dataclass

import numpy as np

from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.formats import F32, F64, Element, Format

# Rounding errors are bounded and mostly independent, so their sum stays well within 3ε of the terms' norm.
MARGIN = 3.0
_EXPONENT_BITS = np.uint64(0x7FF << 52)


@dataclass(frozen=True)
class Tolerance:
    output: Element
    # The relative error of the arithmetic, before the output is rounded.
    epsilon: float
    derivation: str

    @property
    def _floor(self) -> float:
        """Some units flush subnormal results to zero."""
        return self.output.smallest_normal

    def for_elements(self, term_squares: Array, reference: Array) -> Array:
        """Rounding the output costs at most half a unit in its last place, so that part needs no margin."""
        if self.output.is_integer:
            return np.zeros_like(reference, dtype=np.float64)
        arithmetic = MARGIN * self.epsilon * np.sqrt(term_squares + reference * reference)
        binade = ((np.abs(reference) + arithmetic).view(np.uint64) & _EXPONENT_BITS).view(np.float64)
        return np.asarray(arithmetic + self.output.roundoff * binade + self._floor)

    def for_sums(self, term_squares: Array, output_squares: Array, count: int) -> Array:
        if self.output.is_integer:
            return np.zeros_like(term_squares, dtype=np.float64)
        # The reference's own sum of `count` outputs rounds too.
        epsilon = self.epsilon + F64.roundoff * math.sqrt(count)
        spread = epsilon * np.sqrt(term_squares + output_squares)
        return np.asarray(MARGIN * (spread + self.output.roundoff * np.sqrt(output_squares)) + self._floor)


def for_depth(form: Format, output: Element, depth: int, *, extra: float = 0.0, why: str = "") -> Tolerance:
    """For outputs that are each a sum of `depth` terms."""
    if output.is_integer:
        return Tolerance(output, 0.0, N_(f"Integer arithmetic is exact, modulo 2^{output.bits}: the limit is 0."))
    u = (F64 if form.left is F64 else F32).roundoff
    terms = {N_("u·√k for rounding the sums"): u * math.sqrt(depth)}
    if form.input_bits < F32.bits and depth > 2:
        terms[N_("u·k/16 for matrix units, which truncate them")] = u * depth / 16
    if form.input_bits < form.left.bits:
        terms[N_(f"2^-{form.input_bits} for rounding the inputs")] = 2.0**-form.input_bits
    if form.accumulator_bits < F32.bits:
        terms[N_(f"2^-{form.accumulator_bits - 3} for partial sums cut to {form.accumulator_bits} bits")] = 2.0 ** -(
            form.accumulator_bits - 3
        )
    if form.accumulator_bits < F32.bits and form.sparse:
        # Each instruction covers 64 of k, and loses half a unit on average.
        why_cut = N_(f"2^-{form.accumulator_bits}·k/128, as the sparse library never moves those sums to fp32")
        terms[why_cut] = 2.0**-form.accumulator_bits * depth / 128
    terms[N_("the float64 reference's own rounding")] = F64.roundoff * math.sqrt(depth)
    if extra:
        terms[why] = extra
    epsilon = sum(terms.values())
    derivation = N_(
        f"Limit = {MARGIN:g}·ε·√(Σterm² + output²), plus the rounding of the {output.name} output. "
        f"ε = {epsilon:.3g} is the sum of: {'; '.join(terms)} (u = 2^{math.log2(u):.0f}, k = {depth:,})."
    )
    return Tolerance(output, epsilon, derivation)
