from msgspec import Struct


class Selection(Struct, frozen=True):
    pass
