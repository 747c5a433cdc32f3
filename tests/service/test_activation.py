"""Socket activation, notifications, the watchdog and the journal."""

import json
import shutil
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from outcomes import PATIENCE_SECONDS, eventually, fails, succeeds
from service_manager import outcome_of

COUNT_SLOWLY = """kernel void k(global uint* out) {
  uint state = 1;
  for (ulong turn = 0; turn < 300000000; ++turn) state = state * state + 12345;
  out[0] += 1;
  out[1] = state;
}"""


def status_of(manager):
    return json.loads(succeeds(manager.lull("status", "--json")))


def activated(manager, path, *options):
    if not shutil.which("systemd-socket-activate"):
        pytest.skip("systemd is not installed")
    command = ["systemd-socket-activate", "-l", path, "-EXDG_CACHE_HOME", "-EXDG_CONFIG_HOME", *options]
    manager.env["LULL_SOCKET"] = str(path)
    manager.process = subprocess.Popen(
        [*command, manager.prefix / "bin/lulld"], env=manager.env, stderr=subprocess.PIPE, text=True
    )
    assert "Listening" in manager.process.stderr.readline()
    return manager.process


def test_systemds_own_tool_starts_the_daemon_for_its_first_client(manager, scratch):
    daemon = activated(manager, path := scratch / "real")
    (scratch / "k.cl").write_text("kernel void k(global uint* out) { *out = 42; }")
    succeeds(manager.lull("run", "k.cl", "--device=cpu", "--over=1", "out:out.npy:1"))
    assert np.load(scratch / "out.npy").tolist() == [42]
    assert status_of(manager)["pid"] == daemon.pid
    succeeds(manager.lull("stop"))
    assert daemon.wait(PATIENCE_SECONDS) == 0 and path.is_socket()


def test_a_socket_of_the_wrong_kind_is_refused(manager, scratch):
    daemon = activated(manager, path := scratch / "real", "--datagram")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.sendto(b"wake", str(path))
    result = outcome_of(daemon)
    assert result.returncode == 2 and "ListenStream=" in result.stderr


def test_no_other_daemon_takes_systemds_socket(manager, prefix):
    inode = manager.socket.stat().st_ino
    second = subprocess.run(
        [prefix / "bin/lulld"], env=manager.env, capture_output=True, text=True, timeout=60
    )
    fails(second, 1, "another lulld", "socket unit")
    assert manager.socket.stat().st_ino == inode


def test_a_daemon_that_ends_leaves_a_socket_that_has_replaced_its_own(daemon, lull):
    succeeds(lull("status"))
    daemon.socket.unlink()
    with socket.create_server(str(daemon.socket), family=socket.AF_UNIX):
        daemon.process.terminate()
        assert daemon.process.wait(PATIENCE_SECONDS) == 0 and daemon.socket.is_socket()


def test_a_client_that_comes_between_two_daemons_is_served(manager):
    manager.settings.write_text("idle_exit_seconds = 1")
    manager.start()
    assert manager.process.wait(PATIENCE_SECONDS) == 0
    waiting = manager.client("status", "--json")
    manager.start("--idle-exit=1000")
    assert json.loads(succeeds(outcome_of(waiting)))["pid"] == manager.process.pid


def test_a_restart_in_the_middle_of_jobs_runs_each_once(manager, scratch):
    (scratch / "k.cl").write_text(COUNT_SLOWLY)
    manager.start("--drain=1000")
    client = manager.client("run", "k.cl", "--device=cpu", "--over=1", "--repeat=6", "out:out.npy:2")
    eventually(lambda: status_of(manager)["totals"]["launches"])
    manager.process.terminate()
    assert "STOPPING=1" in manager.hear("EXTEND_TIMEOUT_USEC=1030000000")
    assert manager.process.wait(PATIENCE_SECONDS) == 0
    manager.start()
    succeeds(outcome_of(client))
    assert np.load(scratch / "out.npy")[0] == 6


def test_the_watchdog_runs_only_while_there_are_clients(manager):
    manager.start(WATCHDOG_USEC="200000")
    assert manager.hear("WATCHDOG_USEC") == ["STATUS=Idle", "WATCHDOG_USEC=0"]
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(manager.socket))
        assert manager.hear("WATCHDOG_USEC") == ["WATCHDOG_USEC=200000"]
        for _ in range(3):
            manager.hear("WATCHDOG=1")
    assert manager.hear("WATCHDOG_USEC")[-2:] == ["STATUS=Idle", "WATCHDOG_USEC=0"]


def test_the_status_counts_clients_that_have_had_no_answer_yet(manager):
    manager.start()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(manager.socket))
        assert manager.hear("STATUS=Serving")[-1] == "STATUS=Serving 1 client"
    assert manager.hear("STATUS=") == ["STATUS=Idle"]


def test_an_idle_service_never_wakes(manager):
    def sleeps():
        return [
            line for line in Path(f"/proc/{manager.process.pid}/status").open() if "ctxt_switches" in line
        ]

    def is_undisturbed_for_five_feedings():
        before = sleeps()
        time.sleep(0.5)
        return sleeps() == before

    manager.start(WATCHDOG_USEC="200000")
    eventually(is_undisturbed_for_five_feedings)


def test_lines_for_the_journal_have_a_priority_and_no_time(manager):
    manager.start()
    assert manager.logged("is listening").startswith("<6>lulld ")
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(manager.socket))
        client.sendall(b"\1\0\0\0\xff")
        assert manager.logged("dropping").startswith("<4>dropping")


def test_a_daemon_that_a_services_process_starts_does_not_speak_for_that_service(manager, scratch):
    (runtime := scratch / "other").mkdir()
    del manager.env["LULL_SOCKET"]
    manager.env |= {"XDG_RUNTIME_DIR": str(runtime), "NOTIFY_SOCKET": manager.notifications.getsockname()}
    succeeds(manager.lull("devices"))
    succeeds(manager.lull("stop"))
    manager.notifications.setblocking(False)
    with pytest.raises(BlockingIOError):
        manager.notifications.recv(1)
