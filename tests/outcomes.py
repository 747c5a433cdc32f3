"""Assertions about other processes."""

import time

# Only ends a test that would hang.
PATIENCE_SECONDS = 120


def eventually(condition):
    """Waits for something that another process brings about, and returns it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def fails(result, status, *message_parts):
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    for part in message_parts:
        assert part in result.stderr, result.stderr


def is_refused(result, *message_parts):
    fails(result, 2, *message_parts)
