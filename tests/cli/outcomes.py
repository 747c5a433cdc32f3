"""Assertions about a finished `lull`."""


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def fails(result, status, *message_parts):
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    for part in message_parts:
        assert part in result.stderr, result.stderr


def is_refused(result, *message_parts):
    fails(result, 2, *message_parts)
