"""All that is said about plans, with one TOML file for each language."""

from functools import cache

from tiltpoint.present.language import Language


@cache
def language(code: str = "en") -> Language:
    return Language(code, __name__)
