"""Fixtures for tests that run the built programs. LULL_PREFIX says where they are; by default build/."""

import contextlib
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from outcomes import PATIENCE_SECONDS, eventually


@dataclass
class Daemon:
    socket: Path
    process: subprocess.Popen
    env: dict


@contextlib.contextmanager
def running_daemon(prefix, *options, settings="", **variables):
    # Not under tmp_path, which can be too long for a socket's address.
    with tempfile.TemporaryDirectory(prefix="lull-test-") as folder:
        socket = Path(folder, "socket")
        env = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
        env |= {"LULL_SOCKET": str(socket), "XDG_CACHE_HOME": f"{folder}/cache"}
        (config := Path(folder, "lulld.toml")).write_text(settings)
        own_settings = [] if "--config" in options else ["--config", config]
        command = [prefix / "bin/lulld", "--socket", socket, *own_settings, *options]
        process = subprocess.Popen(command, env=env | {"XDG_CONFIG_HOME": f"{folder}/config"} | variables)
        try:
            eventually(lambda: socket.exists() or process.poll() is not None)
            assert process.poll() in (None, 0), "lulld failed before it listened"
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
def scratch():
    """An empty folder whose path, unlike tmp_path, is short enough for a socket's address."""
    with tempfile.TemporaryDirectory(prefix="lull-test-") as folder:
        yield Path(folder)


@pytest.fixture
def samples(prefix):
    return prefix / "share/lull/kernels"


@pytest.fixture
def daemon(prefix, request):
    """A daemon for this test alone, or the shared one. See the markers in pyproject.toml."""
    if request.node.get_closest_marker("shared_daemon"):
        yield request.getfixturevalue("shared_daemon")
        return
    given = request.node.get_closest_marker("daemon_with") or pytest.mark.daemon_with.mark
    with running_daemon(prefix, *given.args, **given.kwargs) as started:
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


@pytest.fixture
def cuda(lull):
    """The first CUDA device. Without one the test is skipped, unless the machine has an NVIDIA card."""
    listing = json.loads(lull("devices", "--json").stdout)
    for device in listing["devices"]:
        if device["id"].startswith("cuda:"):
            return device
    reason = f"no CUDA device: {'; '.join(listing['problems'])}"
    is_expected = Path("/dev/nvidiactl").exists() and "built without" not in reason
    (pytest.fail if is_expected else pytest.skip)(reason)
