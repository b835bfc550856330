"""``python -m tiltpoint``."""

from tiltpoint.cli import main

raise SystemExit(main())
