"""Short explanations of the kinds of processor, for readers who are not specialists."""

from sv_gui.language import N_

GLOSSARY = (
    (
        "CPU",
        N_(
            "A few versatile cores that run any program and answer quickly. Vector extensions such as AVX2 and "
            "NEON apply one instruction to several numbers at once."
        ),
    ),
    (
        "GPU",
        N_(
            "Thousands of simple general units that apply the same steps to much data, usually in memory of "
            "their own. Work must be large enough to repay the cost of sending it there."
        ),
    ),
    ("TPU", N_("Google's data-centre accelerator, built around a few very large matrix units.")),
    (
        "NPU",
        N_(
            "A small matrix unit inside a laptop's or phone's chip. It runs compiled neural networks at low "
            "power and low precision, and is reached only through its maker's software."
        ),
    ),
    (
        N_("Matrix unit"),
        N_(
            "A grid of cells that each multiply two numbers and add the product to a running sum. In a systolic "
            "array the numbers pass from cell to cell, so each is fetched once and used many times. "
            "Tensor Cores, AMX, XMX, Matrix Cores and the TPU's MXU are all matrix units."
        ),
    ),
    (
        N_("Mixed precision"),
        N_(
            "A matrix unit takes short numbers, such as bf16 or int8, and sums their products in a longer "
            "format, such as fp32. That is much faster, and keeps fewer digits of each input."
        ),
    ),
    (
        N_("Sparse peak"),
        N_(
            "A rate that holds only when two of every four values of one matrix are zero. It is twice the dense "
            "rate, and ordinary work does not reach it."
        ),
    ),
    (
        N_("Stated and verified"),
        N_(
            "A stated figure is a published claim about a model. Verified means that this device, here, returned "
            "a correct result, with a witness that it did the work itself."
        ),
    ),
)
