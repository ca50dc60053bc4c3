"""Finds English in text that should be Spanish."""

import re

# None is also Spanish, or part of a name that the tests meet.
_WORDS = "the of is was were and with for not this that in on by to it its from at are or only run test device"
_ENGLISH = re.compile(rf"(?<![\w/.:_-])({'|'.join(_WORDS.split())})(?![\w/=(_-])", re.IGNORECASE)


def english_in(texts):
    return sorted({text for text in texts if _ENGLISH.search(text)})
