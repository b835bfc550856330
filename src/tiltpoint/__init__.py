"""What would tip this decision?

Public names are imported on first use, so that each command pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tiltpoint.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name == "trials":
            # "from tiltpoint import trials" asks here first, and trials need none of the other names.
            return importlib.import_module("tiltpoint.trials")
        exports = importlib.import_module("tiltpoint.public")
        if name == "__all__" or name in exports.__all__:
            globals()[name] = getattr(exports, name)
            return globals()[name]
        raise AttributeError(f"module 'tiltpoint' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__getattr__("__all__"))
