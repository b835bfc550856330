"""A build hook that stops an install which cannot succeed. pip would only say that it finds no version of ortools."""

import sysconfig

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_UNSERVED = {"win-arm64": "Python for ARM", "win32": "32-bit Python"}
"""OR-Tools and wolfxl have no wheels for these. A dependency's marker cannot tell them from x64 Python."""


class Refusal(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        if python := _UNSERVED.get(sysconfig.get_platform()):
            raise SystemExit(
                f"Tiltpoint cannot run on {python}: OR-Tools, which it needs, is not made for that.\n"
                'Use the portable zip, or install Python with the "Windows installer (64-bit)" from python.org.\n'
                "Both also run on Windows 11 on ARM."
            )
