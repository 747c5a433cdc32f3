"""Only root can act as two users."""

import contextlib
import os
import socket
import subprocess

import pytest
from outcomes import PATIENCE_SECONDS, fails
from plain_client import is_failure

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to be two users")

OWNER, STRANGER = 60001, 60002


@contextlib.contextmanager
def acting_as(user):
    try:
        os.seteuid(user)
    except OSError as error:
        pytest.skip(f"there is no other user here: {error}")
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture
def devices_as(prefix, scratch):
    """Runs `lull devices` as a user who may read the build, and has no other privilege."""
    scratch.chmod(0o1777)

    def run(user, **variables):
        reading = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
        words = ["setpriv", f"--reuid={user}", *reading, prefix / "bin/lull", "devices"]
        options = {"capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
        return subprocess.run(words, env={"PATH": os.defpath} | variables, **options)

    return run


def test_another_users_connection_is_refused(daemon, connect, status):
    with acting_as(STRANGER), pytest.raises(PermissionError):
        connect()
    daemon.socket.parent.chmod(0o755)
    daemon.socket.chmod(0o666)
    with acting_as(STRANGER):
        stranger = connect()
    with contextlib.suppress(BrokenPipeError):
        stranger.send(stop={})
    is_failure(stranger.receive(), "NO_DAEMON", "serves only user 0")
    assert stranger.receive() is None
    assert status().pid == daemon.process.pid


def test_a_client_tells_another_users_daemon_nothing(devices_as, scratch):
    with socket.socket(socket.AF_UNIX) as impostor:
        with acting_as(STRANGER):
            impostor.bind(str(path := scratch / "socket"))
            impostor.listen()
        path.chmod(0o666)
        fails(devices_as(OWNER, LULL_SOCKET=str(path)), 1, f"belongs to another user ({STRANGER})")
        with impostor.accept()[0] as connection:
            assert connection.recv(1) == b""
