"""The errors that users can put right themselves."""

import importlib.util
import sys
from pathlib import Path

from tiltpoint.base.settings import keyword, spelled


class InputError(ValueError):
    """Bad input. The message gives the place, the problem and the way out."""

    def __init__(self, text: str) -> None:
        super().__init__(spelled(text, keyword))
        self.text = text
        """The message before any ``setting`` in it is spelled. Build on this, not on ``str(error)``."""


class MissingExtraError(InputError, ImportError):
    """A feature needs a package that the base install leaves out."""


class TimeLimitError(InputError):
    """One alternative's answer needs more time than was allowed."""


class at:
    """Name this place in any message raised inside. A class, as that is three times quicker than a generator."""

    def __init__(self, *place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise InputError(f"{', '.join(self._place)}: {error.text}") from None


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Say how to install ``extra`` unless all of its top-level ``modules`` are present."""
    if any(importlib.util.find_spec(module) is None for module in modules):
        portable = (Path(sys.prefix).parent / "tiltpoint.exe").is_file()
        way = "The portable zip lacks it. Install Python, then install it" if portable else "Install it"
        raise MissingExtraError(
            f'{feature} needs the "{extra}" extra.\n'
            f'{way} from Tiltpoint\'s folder with: python -m pip install ".[{extra}]"'
        )
