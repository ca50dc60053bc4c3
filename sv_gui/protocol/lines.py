"""A message as one line of JSON, `[checksum, message]`.

Any native code in a worker can write to its streams, and a changed digit would still be valid JSON.
"""

import zlib
from typing import TypeVar

import msgspec

_Message = TypeVar("_Message")
_HEAD = b"[%10d,"
_HEAD_BYTES = len(_HEAD % 0)


class Unreadable(Exception):
    pass


def line_of(message: msgspec.Struct) -> bytes:
    body = msgspec.json.encode(message)
    # The leading newline ends anything that a start-up script left unfinished.
    return b"".join((b"\n", _HEAD % zlib.crc32(body), body, b"]\n"))


def message_in(line: bytes | bytearray, decoder: "msgspec.json.Decoder[_Message]") -> _Message:
    """Raises Unreadable."""
    line = line.removesuffix(b"\n")
    body = line[_HEAD_BYTES:-1]
    if not (line.startswith(_HEAD % zlib.crc32(body)) and line.endswith(b"]")):
        raise Unreadable("it does not match its checksum")
    try:
        return decoder.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(str(error)) from error
