from sv_gui.protocol.messages import Message


class ServingRequest(Message, frozen=True):
    pass


class ServingReply(Message, frozen=True):
    pass
