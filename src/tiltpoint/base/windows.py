"""What Windows refuses of files."""

import re
import sys
from os import PathLike
from pathlib import Path

FORBIDDEN = '<>:"/\\|?*'
"""No file's name may hold these."""
DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\..*)?", re.IGNORECASE)
"""These names stand for devices, in any folder."""
IN_USE = "If it is open in Excel or another program, close it"

WINDOWS = sys.platform == "win32"
_LONGEST_PATH = 259


def name_fault(name: str) -> str | None:
    """Why this system cannot have a file of this name, and the way out."""
    if not WINDOWS:
        return None
    if signs := [sign for sign in name if sign in FORBIDDEN]:
        return f"Windows allows no {signs[0]} in a file's name. Choose another."
    if device := DEVICE.fullmatch(name):
        return f'Windows keeps the name "{device[1]}" for a device. Choose another.'
    return None


def length_fault(path: str | PathLike[str]) -> str | None:
    """The likely cause where a long path has failed. It is no reason to refuse one: Windows can be set to allow it."""
    if WINDOWS and len(str(Path(path).absolute())) > _LONGEST_PATH:
        return f"Windows allows {_LONGEST_PATH} characters in a file's whole path. Use a folder with a shorter one."
    return None
