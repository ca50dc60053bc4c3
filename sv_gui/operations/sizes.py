"""Sizes as people type them."""

import re
import unicodedata

from sv_gui.evidence.case import Shape
from sv_gui.language import N_
from sv_gui.operations.signatures import Signature

MAX_DIMENSION = 2**31 - 1
_HOW = N_("Give N, or dimensions such as 4096x4096x1024, or a sweep such as 256..4096.")
_GROUPED = re.compile(r"\d{1,3}(?:[,_ ]\d{3})+")


def parse_sizes(text: str) -> list[Shape]:
    """One size, or the doubling sizes of a sweep."""
    # Before normalising, which would turn 4096³ into 40963.
    plain = unicodedata.normalize("NFKC", re.sub(r"(³|\^3)\s*$", "", text)).strip("\ufeff \t\r\n").lower()
    if ".." in plain:
        first, last = (_number(part, text) for part in plain.split("..", 1))
        if first > last:
            raise ValueError(N_(f"The sweep {text!r} ends below its start. {_HOW}"))
        return [(first << step,) for step in range((last // first).bit_length())]
    if "²" in text:
        raise ValueError(N_(f"Cannot read the size {text!r}. {_HOW}"))
    return [tuple(_number(part, text) for part in re.split(r"[x×*✕]", plain))]


def _number(part: str, text: str) -> int:
    part = part.strip()
    # 512,512,512 and 256 512 may be one number or several, so only plain thousands are taken.
    if _GROUPED.fullmatch(part) and ("_" in part or len(part) <= len("99,999") or _is_power_of_two(part)):
        part = re.sub(r"\D", "", part)
    if not re.fullmatch(r"[0-9]{1,20}", part):
        raise ValueError(N_(f"Cannot read the size {text!r}. {_HOW}"))
    if not 1 <= int(part) <= MAX_DIMENSION:
        raise ValueError(N_(f"In the size {text!r}, each dimension must be from 1 to {MAX_DIMENSION:,}."))
    return int(part)


def _is_power_of_two(grouped: str) -> bool:
    return len(grouped) < 20 and int(re.sub(r"\D", "", grouped)).bit_count() == 1


def shape_for(signature: Signature, size: Shape) -> Shape:
    """The operation's shape for a size that may have been written with another operation in mind."""
    if len(size) == len(signature.dimensions):
        return size
    if len(set(size)) == 1 and len(size) <= 3:
        return signature.from_side(size[0])
    if len(size) == 3 and len(signature.dimensions) == 2:
        return size[:2]
    if len(size) == 3 and signature.name == "bmm":
        return (signature.from_side(1)[0], *size)
    typed = "×".join(map(str, size))
    raise ValueError(N_(f"{signature.name} takes N or {'×'.join(signature.dimensions)}, not {typed}."))
