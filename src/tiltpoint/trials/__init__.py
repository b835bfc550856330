"""Which trials are worth buying before choosing one of several alternatives.

Public names are imported on first use, so that each command pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tiltpoint.trials.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        exports = importlib.import_module("tiltpoint.trials.public")
        if name == "__all__" or name in exports.__all__:
            globals()[name] = getattr(exports, name)
            return globals()[name]
        raise AttributeError(f"module 'tiltpoint.trials' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__getattr__("__all__"))
