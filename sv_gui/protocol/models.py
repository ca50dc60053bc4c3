from sv_gui.protocol.messages import Message


class ModelRequest(Message, frozen=True):
    pass


class ModelReply(Message, frozen=True):
    pass
