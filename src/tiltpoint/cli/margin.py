"""``tiltpoint margin``: ``reach``, towards losing today's outcome."""

from functools import partial

from tiltpoint.cli import reach

configure, run = partial(reach.configure, margin=True), reach.run
