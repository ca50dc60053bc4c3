"""A fleet as tables."""

from collections.abc import Sequence

from sv_gui.evidence.contrast import RUN_TO_RUN_MARGIN
from sv_gui.evidence.fleet import ONE_CASE_MARGIN, Flag, Fleet, Member
from sv_gui.evidence.quantities import percent, rate, whole
from sv_gui.evidence.standing import Status, Tone
from sv_gui.export.tables import NOTHING, Cell, Table
from sv_gui.language import N_, _, ngettext, retold

_FLAGS = {
    Flag.FAILED: (N_("Failed"), Tone.BAD),
    Flag.DAMAGED: (N_("Does not verify"), Tone.BAD),
    Flag.MISSING: (N_("Missing"), Tone.BAD),
    Flag.UNVERIFIED: (N_("Not verified"), Tone.DOUBT),
    Flag.UNFINISHED: (N_("Unfinished"), Tone.DOUBT),
    Flag.SLOW: (N_("Slow"), Tone.DOUBT),
    Flag.SHORT: (N_("Fell short"), Tone.DOUBT),
}


def fleet_headline(fleet: Fleet) -> Status:
    counts = {"nodes": fleet.nodes, "flagged": len(fleet.flagged)}
    counts["verified"] = sum(member.verified and not member.simulated for member in fleet.members)
    text = ngettext(
        "{nodes:,} node. Devices verified: {verified:,}. Flagged: {flagged:,}.",
        "{nodes:,} nodes. Devices verified: {verified:,}. Flagged: {flagged:,}.",
        fleet.nodes,
    )
    grave = any(_status(member).tone is Tone.BAD for member in fleet.flagged)
    return Status(text.format_map(counts), Tone.GOOD if fleet.ok else Tone.BAD if grave else Tone.DOUBT)


def _status(member: Member) -> Status:
    if member.flag:
        word, tone = _FLAGS[member.flag]
        return Status(_(word), tone, retold(member.detail))
    if not member.verified:
        return Status(_("Not tested"), Tone.NEUTRAL)
    return Status(_("Verified, simulated"), Tone.NEUTRAL) if member.simulated else Status(_("Verified"), Tone.GOOD)


def member_table(title: str, members: Sequence[Member]) -> Table:
    rows: list[list[Cell]] = [
        [
            member.node or NOTHING,
            member.device or NOTHING,
            retold(member.model) or NOTHING,
            _status(member),
            NOTHING if member.speed is None else f"{member.speed:.2f}×",
            retold(member.detail),
        ]
        for member in members
    ]
    note = _(
        "Speed is against the median of like devices, over the cases that they share. Slow means that they are over "
        "{margin} faster in all, or over {one_case} faster in one case."
    ).format(margin=percent(RUN_TO_RUN_MARGIN), one_case=percent(ONE_CASE_MARGIN))
    headings = [_("Node"), _("Device"), _("Model"), _("Verdict"), _("Speed"), _("Why")]
    return Table(title, headings, rows, note, frozenset({_("Speed")}))


def spread_table(fleet: Fleet) -> Table:
    rows = [
        [
            *(retold(spread.model), spread.work.title, spread.runtime, whole(spread.devices)),
            *(
                rate(per_s, spread.work_unit)
                for per_s in (spread.slowest_per_s, spread.median_per_s, spread.fastest_per_s)
            ),
        ]
        for spread in fleet.spreads
    ]
    figures = [_("Devices"), _("Slowest"), _("Median rate"), _("Fastest")]
    headings = [_("Model"), _("Case"), _("Runtime"), *figures]
    return Table(_("Rates of like devices"), headings, rows, _("Only verified devices count."), frozenset(figures))


def fleet_tables(fleet: Fleet, most_unflagged: int | None = None) -> list[Table]:
    """What is flagged comes first."""
    rest = fleet.unflagged
    title, shown = _("Not flagged"), rest[:most_unflagged]
    if len(shown) < len(rest):
        title = _("Not flagged: the slowest {shown} of {count:,}").format(shown=len(shown), count=len(rest))
    skipped = Table(_("Files left out"), [_("File"), _("Why")], [(f, retold(why)) for f, why in fleet.skipped])
    return [member_table(_("Flagged"), fleet.flagged), member_table(title, shown), spread_table(fleet), skipped]
