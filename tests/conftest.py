"""Fixtures for tests that run the built programs. LULL_PREFIX says where they are; by default build/."""

import contextlib
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

# Only ends a test that would hang.
PATIENCE_SECONDS = 120


@dataclass
class Daemon:
    socket: Path
    process: subprocess.Popen
    env: dict


@contextlib.contextmanager
def running_daemon(prefix):
    # Not under tmp_path, which can be too long for a socket's address.
    with tempfile.TemporaryDirectory(prefix="lull-test-") as folder:
        socket = Path(folder, "socket")
        env = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
        env |= {"LULL_SOCKET": str(socket), "XDG_CACHE_HOME": f"{folder}/cache"}
        process = subprocess.Popen([prefix / "bin/lulld", "--socket", socket], env=env)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not socket.exists():
                assert process.poll() is None, "lulld ended before it listened"
                assert time.monotonic() < deadline, "lulld never listened"
                time.sleep(0.005)
            yield Daemon(socket, process, env)
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE_SECONDS)
            finally:
                process.kill()


@pytest.fixture(scope="session")
def prefix():
    """The folder that holds bin, lib and share."""
    return Path(os.environ.get("LULL_PREFIX") or Path(__file__).parents[1] / "build").resolve()


@pytest.fixture
def daemon(prefix):
    """A daemon for this test alone."""
    with running_daemon(prefix) as started:
        yield started


@pytest.fixture(scope="session")
def shared_daemon(prefix):
    """One daemon for all tests that neither harm it nor count its jobs, which spares them its start."""
    with running_daemon(prefix) as started:
        yield started


@pytest.fixture
def lull(prefix, daemon, tmp_path):
    """Runs the command line against `daemon`, in tmp_path. Keywords go to subprocess.run."""

    def run(*arguments, **options):
        defaults = {"env": daemon.env, "cwd": tmp_path, "capture_output": True, "text": True}
        command = [prefix / "bin/lull", *map(str, arguments)]
        return subprocess.run(command, **defaults | {"timeout": PATIENCE_SECONDS} | options)

    return run
