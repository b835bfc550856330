"""All that is said about plans, with one TOML file for each language."""

from functools import cache
from pathlib import Path

from tiltpoint.present.language import Language


@cache
def texts(language: str = "en") -> Language:
    return Language(language, Path(__file__).parent)
