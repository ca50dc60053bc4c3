"""How whatever cuts a case short goes on record."""

from collections.abc import Callable

from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.privacy import describe
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.protocol.messages import Done
from sv_gui.runtimes.base import Runtime, Unsupported
from sv_gui.worker.admission import Refused
from sv_gui.worker.channel import Cancelled


class Wrong(Exception):
    """A check has failed, so the rest would only time a wrong answer."""


def ended(perform: Callable[[], None], facts: Facts, runtime: Runtime) -> Done:
    """`perform` fills in `facts`."""
    healthy = True
    try:
        perform()
    except Wrong:
        facts.ending = Ending(Outcome.CANCELLED, N_("Ended at the first failed check."))
    except Cancelled:
        facts.ending = Ending(Outcome.CANCELLED, N_("Stopped by the user."))
    except Unsupported as reason:
        facts.ending = Ending(Outcome.UNSUPPORTED, str(reason))
    except Refused as reason:
        facts.ending = Ending(Outcome.REFUSED, str(reason))
    except Exception as error:
        cause = N_("The worker ran out of memory") if runtime.is_out_of_memory(error) else N_("The call failed")
        facts.ending, healthy = Ending(Outcome.ERROR, f"{cause}. {describe(error)}"), False
    return Done(facts, healthy)
