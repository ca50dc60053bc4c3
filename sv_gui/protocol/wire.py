"""Everything that may cross a worker's standard streams."""

from sv_gui.protocol.messages import CaseReply, CaseRequest
from sv_gui.protocol.models import ModelReply, ModelRequest
from sv_gui.protocol.serving import ServingReply, ServingRequest

Request = CaseRequest | ServingRequest | ModelRequest
Reply = CaseReply | ServingReply | ModelReply
