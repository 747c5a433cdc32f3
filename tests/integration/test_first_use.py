"""The daemon that clients start, in a runtime folder of the test's own."""

import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from outcomes import PATIENCE_SECONDS, eventually, fails, succeeds
from processes import has_ended


@pytest.fixture
def lull(prefix, scratch):
    env = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
    env |= {"XDG_RUNTIME_DIR": str(scratch), "XDG_CACHE_HOME": str(scratch / "cache")}
    (scratch / "k.cl").write_text("kernel void k() {}")

    def run(*arguments, pass_fds=(), **variables):
        options = {"cwd": scratch, "capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
        return subprocess.run(
            [prefix / "bin/lull", *arguments], env=env | variables, pass_fds=pass_fds, **options
        )

    yield run
    succeeds(run("stop"))


JOB = "run", "k.cl", "--over=1", "--device=cpu"


def status_of(lull):
    return json.loads(succeeds(lull("status", "--json")))


def test_the_first_job_starts_a_daemon_and_the_second_finds_it(lull, scratch):
    fails(lull("status"), 1, "no daemon")
    succeeds(lull(*JOB))
    first = status_of(lull)
    succeeds(lull(*JOB))
    second = status_of(lull)
    assert (second["pid"], second["totals"]["jobs_completed"]) == (first["pid"], 2)
    assert second["socket"] == str(scratch / "lull/socket")
    assert (scratch / "lull").stat().st_mode & 0o777 == 0o700
    assert "listening" in (scratch / "lull/log").read_text()


def test_the_daemon_keeps_nothing_of_the_client_that_started_it(lull):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        chosen = succeeds(lull("devices", "--json", pass_fds=[theirs.fileno()], POCL_DEVICES="basic basic"))
        theirs.close()
        assert ours.recv(1, socket.MSG_DONTWAIT) == b""
    status = status_of(lull)
    counts = [sum(each["kind"] == "cpu" for each in told["devices"]) for told in (json.loads(chosen), status)]
    assert counts == [2, 1]
    assert os.getsid(status["pid"]) != os.getsid(0)
    assert os.readlink(f"/proc/{status['pid']}/cwd") == "/"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=lambda each: each.name)
def test_a_daemon_that_was_killed_is_replaced(lull, ending):
    succeeds(lull("devices"))
    former = status_of(lull)["pid"]
    os.kill(former, ending)
    succeeds(lull(*JOB))
    assert status_of(lull)["pid"] != former
    eventually(lambda: has_ended(former))


def test_a_client_with_queued_jobs_starts_the_next_daemon(lull, scratch):
    (scratch / "count.cl").write_text("""kernel void k(global uint* count) {
      uint state = *count;
      for (int turn = 0; turn < 10000000; ++turn) state = state * state + 12345;
      *count += 1 + (state == 0);
    }""")
    succeeds(lull(*JOB))
    former = status_of(lull)["pid"]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(lull, "run", "count.cl", *JOB[2:], "--repeat=200", "out:count:1")
        eventually(lambda: status_of(lull)["totals"]["launches"] > 1)
        os.kill(former, signal.SIGTERM)
        succeeds(running.result())
    assert int.from_bytes((scratch / "count").read_bytes(), "little") == 200
    assert status_of(lull)["pid"] != former


def test_with_lull_socket_set_nothing_is_started(lull, scratch):
    fails(lull(*JOB, LULL_SOCKET=str(scratch / "absent")), 1, str(scratch / "absent"), "unset LULL_SOCKET")
    assert [path.name for path in scratch.iterdir()] == ["k.cl"]


def test_a_daemon_that_cannot_start_says_why(lull, scratch):
    (scratch / "lull").mkdir(0o700)
    (scratch / "lull/socket").write_text("somebody's file")
    fails(lull(*JOB), 1, "cannot start the daemon", "is not a socket")
    assert (scratch / "lull/socket").read_text() == "somebody's file"
