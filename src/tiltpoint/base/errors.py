"""The errors that users can put right themselves."""

import importlib.util


class InputError(ValueError):
    """Bad input. The message gives the place, the problem and the way out."""


class MissingExtraError(InputError, ImportError):
    """A feature needs a package that the base install leaves out."""


class TimeLimitError(InputError):
    """One alternative's answer needs more time than was allowed."""


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Say how to install ``extra`` unless all of its top-level ``modules`` are present."""
    if any(importlib.util.find_spec(module) is None for module in modules):
        raise MissingExtraError(
            f'{feature} needs the "{extra}" extra.\n'
            f'Install it from Tiltpoint\'s folder with: python -m pip install ".[{extra}]"'
        )
