"""The Search view."""

from tiltpoint.blackbox.charts import follow
from tiltpoint.blackbox.wording import course_document
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Document
from tiltpoint.web.session import Call


def course(call: Call) -> Document | None:
    """``None`` until the search has started its log."""
    log = call.file("log")
    return course_document(Wording(), follow(log.data, log.name)) if log and log.data else None
