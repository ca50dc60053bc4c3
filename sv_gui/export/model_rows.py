"""One model result in plain words, beside its checks."""

import shlex
from statistics import median

from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.model_facts import ModelFacts
from sv_gui.evidence.model_findings import MARGIN, agreement, share_text
from sv_gui.evidence.quantities import duration, memory
from sv_gui.evidence.record import Result
from sv_gui.language import _, retold

Rows = list[tuple[str, str]]


def identity_rows(about: ModelFacts) -> Rows:
    model = _("{name}: {architecture}, {count:,} parameters")
    unversioned = _("none: a folder") if about.origin == "folder" else _("none: the preset's built-in architecture")
    rows = [
        (_("Model"), model.format(name=about.name, architecture=about.architecture, count=about.parameters)),
        (_("Revision"), about.revision or unversioned),
    ]
    if about.random_weights:
        rows.append((_("Offline mode"), _("The weights are seeded random numbers, not the published model's.")))
    rows += [
        (_("Weights digest"), about.weights_digest or _("unknown: the weights were not read")),
        (_("Prompt"), about.prompt),
        (_("Decoding"), retold(about.decoding)),
    ]
    return rows + [(_("Output"), about.output_text or "")] * (about.output_text is not None)


def equivalence_rows(result: Result) -> Rows:
    if (check := result.facts.check(LogitCheck)) is None:
        return []
    same, count = agreement(check), len(check.choice_gaps)
    text = _("{agreed} of {count} tokens are those that float64 would choose.").format(agreed=same, count=count)
    if same < count:
        gap = share_text(max(map(float, check.choice_gaps)))
        text += " " + _("It ranks the others at most {gap} of the spread below its own choice.").format(gap=gap)
    limit = _("{margin:g} times the worst error of {runs}").format(margin=MARGIN, runs=retold(check.derivation))
    return [(_("Token agreement"), text), (_("Tolerance"), limit)]


def cost_rows(about: ModelFacts) -> Rows:
    rows = []
    if about.first_token_ns:
        text = _("median {time} for a prompt of {count:,} tokens.")
        first_s = median(about.first_token_ns) / 1e9
        rows.append((_("First token"), text.format(time=duration(first_s), count=len(about.prompt_tokens))))
    if about.read_s is not None and about.place_s is not None:
        text = _("{read} to read or draw the weights and hash them, {place} to put them on the device.")
        rows.append((_("Load"), text.format(read=duration(about.read_s), place=duration(about.place_s))))
    peak = _("unknown") if about.peak_memory_bytes is None else memory(about.peak_memory_bytes)
    return [*rows, (_("Peak memory"), f"{peak}: {retold(about.peak_memory_source)}.")]


def repeat_command(result: Result, about: ModelFacts) -> str | None:
    """None where the record lacks a folder's path, or holds something that is not safe to paste into a shell."""
    options = {
        "model": about.name,
        "revision": about.revision,
        "device": result.device,
        "runtime": result.runtime,
        "dtype": result.dtype,
        "tokens": result.shape[0],
        "seed": result.seed,
        "threads": result.threads,
    }
    words = [word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))]
    # Shells differ in their quoting, so the prompt must be plain in all of them.
    plain = all(sign.isalnum() or sign in " .,:;?-" for sign in about.prompt)
    if about.origin == "folder" or not plain or any(shlex.quote(word) != word for word in words):
        return None
    return " ".join(["sv-gui model", *words, *["--offline"] * about.random_weights, f'--prompt "{about.prompt}"'])
