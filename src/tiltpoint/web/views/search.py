"""The Search view."""

from functools import lru_cache

from tiltpoint.blackbox.charts import follow
from tiltpoint.blackbox.wording import course_document
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Document
from tiltpoint.web.session import Call

# The page asks every second, and a finished log stays the same.
_followed = lru_cache(maxsize=1)(follow)


def course(call: Call) -> Document | None:
    """``None`` until the search has started its log."""
    log = call.opened.files.get("log")
    return course_document(Wording(), _followed(log.data, log.name)) if log and log.data else None
