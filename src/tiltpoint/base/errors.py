"""The errors that users can put right themselves."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def at(*place: str) -> Iterator[None]:
    """Name this place in any message raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(place)}: {error.text}") from None


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Say how to install ``extra`` unless all of its top-level ``modules`` are present."""
    if any(importlib.util.find_spec(module) is None for module in modules):
        raise MissingExtraError(
            f'{feature} needs the "{extra}" extra.\n'
            f'Install it from Tiltpoint\'s folder with: python -m pip install ".[{extra}]"'
        )
