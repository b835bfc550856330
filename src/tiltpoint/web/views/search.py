"""The Search view."""

from tiltpoint.blackbox.course import follow
from tiltpoint.blackbox.wording import course_document
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Document
from tiltpoint.web.session import Call


def course(call: Call) -> Document | None:
    """``None`` until the search has started its log."""
    log = call.file("log")
    if not log or not log.data:
        return None
    followed = follow(log.data, log.name)
    return course_document(Wording(currency=followed.currency), followed)
