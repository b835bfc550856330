"""Waiting for other processes without assuming how fast they are."""

import time

import psutil


def wait_until(condition):
    """Return the first true value of ``condition()``; fail if there is none within a generous time."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def lines(path):
    """The whole lines that a file holds so far."""
    return path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
