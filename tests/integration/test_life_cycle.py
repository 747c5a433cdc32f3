"""When workers are reused, and how workers and daemons end."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from outcomes import PATIENCE_SECONDS, eventually, fails, succeeds
from plain_client import is_failure, result_of
from processes import has_ended, stopped

SECONDS_OF_WORK = """kernel void k(global uint* out) {
  uint state = 1;
  for (ulong turn = 0; turn < 5000000000; ++turn) state = state * state + 12345;
  *out = state;
}"""


@pytest.fixture
def served(connect, jobs, worker_of):
    """Makes a client that has run a job, and returns it with its worker."""

    def make(name):
        jobs.check(client := connect(device="cpu", name=name))
        return client, worker_of(name)

    return make


def workers(status):
    return [worker.pid for worker in status().workers]


@pytest.mark.daemon_with("--keep-warm=1000")
def test_one_worker_serves_clients_that_follow_each_other(lull, tmp_path, status):
    (tmp_path / "k.cl").write_text("kernel void k(global uint* out) { out[get_global_id(0) * 1024] = 1; }")
    seen = set()
    for _ in range(5):
        succeeds(lull("run", "k.cl", "--device=cpu", "--over=50000", "out:/dev/null:51200000"))
        seen.update(workers(status))
    assert len(seen) == 1


def test_the_next_client_waits_for_a_worker_that_is_slow_to_free(served, connect, jobs, status, worker_of):
    first, worker = served("first")
    with stopped(worker):
        first.close()
        eventually(lambda: not status().clients)
        (second := connect(device="cpu", name="second")).send(submit=jobs.add([1], 1))
        # Each of these waits in vain for the stopped worker's counters.
        assert workers(status) == workers(status) == [worker]
        # Only one client can have it, so another does not wait.
        (third := connect(device="cpu", name="third")).send(submit=jobs.add([1], 1))
        eventually(lambda: len(workers(status)) == 2)
    result_of(second.receive())
    result_of(third.receive())
    assert sorted([worker_of("second"), worker_of("third")]) == sorted(workers(status))
    assert worker in workers(status)


def test_a_client_that_waits_for_a_worker_gets_another_if_that_dies(served, connect, jobs, status):
    first, worker = served("first")
    with stopped(worker):
        first.close()
        eventually(lambda: not status().clients)
        (second := connect(device="cpu")).send(submit=jobs.add([1], 1))
        assert workers(status) == [worker]
        os.kill(worker, signal.SIGKILL)
    result_of(second.receive())


def test_a_kernel_that_its_client_left_behind_is_killed_and_delays_nobody(served, jobs, status):
    first, worker = served("first")
    first.send(submit=jobs.dawdle(8))
    eventually(lambda: status().totals.launches == 2)
    first.close()
    assert served("second")[1] != worker
    eventually(lambda: worker not in workers(status))
    now = status()
    assert (now.totals.jobs_failed, now.worker_restarts) == (1, 0)


@pytest.mark.daemon_with("--keep-warm=1000")
def test_only_two_workers_stay_warm(served, status):
    clients, pids = zip(*map(served, "abcd"), strict=True)
    assert len(set(pids)) == 4
    for client in clients:
        client.close()
    eventually(lambda: len(workers(status)) == 2)
    assert {served("e")[1], served("f")[1]} < set(pids)


@pytest.mark.daemon_with("--keep-warm=0.05")
def test_a_worker_exits_when_it_has_been_empty_for_a_while(served, jobs, status):
    (leaver, empty), (stayer, occupied) = served("leaver"), served("stayer")
    leaver.close()
    eventually(lambda: workers(status) == [occupied])
    assert has_ended(empty) and status().worker_restarts == 0
    jobs.check(stayer)


@pytest.mark.daemon_with("--idle-exit=3", "--keep-warm=1000")
def test_an_idle_daemon_exits_with_its_workers(connect, jobs, daemon):
    jobs.check(client := connect(device="cpu"))
    (worker,) = workers(client.status)
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.process.wait(3.5)
    client.close()
    assert daemon.process.wait(PATIENCE_SECONDS) == 0
    assert has_ended(worker) and not daemon.socket.exists()


def test_a_second_daemon_leaves_the_socket_to_the_first(prefix, daemon, status):
    second = subprocess.run([prefix / "bin/lulld"], env=daemon.env, capture_output=True, text=True)
    fails(second, 1, "another lulld", str(daemon.socket))
    assert status().pid == daemon.process.pid


def test_with_no_device_each_back_end_says_why_until_a_driver_is_installed(lull, daemon, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k() {}")
    (vendors := tmp_path / "vendors").mkdir()
    env = {name: value for name, value in daemon.env.items() if name != "OCL_ICD_FILENAMES"}
    env |= {"OCL_ICD_VENDORS": str(vendors), "CUDA_VISIBLE_DEVICES": ""}
    fails(lull("run", "k.cl", "--over=1", env=env), 1, "no devices", "from cuda", "pocl-opencl-icd")
    (vendors / "pocl.icd").symlink_to("/etc/OpenCL/vendors/pocl.icd")
    succeeds(lull("run", "k.cl", "--over=1", env=env))


@pytest.mark.daemon_with("--drain=0")
@pytest.mark.parametrize(
    ("victim", "ending", "cause"),
    [
        ("worker", signal.SIGKILL, "killed by signal 9"),
        ("daemon", signal.SIGKILL, "daemon died"),
        ("daemon", signal.SIGTERM, "daemon was stopped"),
    ],
)
def test_a_kill_ends_the_wait_of_lull_run(lull, daemon, status, tmp_path, victim, ending, cause):
    (tmp_path / "k.cl").write_text(SECONDS_OF_WORK)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lull, "run", "k.cl", "--device=cpu", "--over=1", "out:result:1")
        eventually(lambda: status().totals.launches)
        (worker,) = workers(status)
        os.kill(worker if victim == "worker" else daemon.process.pid, ending)
        fails(waiting.result(), 1, cause)
    eventually(lambda: has_ended(worker))
    assert [path.name for path in tmp_path.iterdir()] == ["k.cl"]


def test_a_killed_worker_fails_only_the_plain_job_that_it_was_running(served, jobs, status):
    client, worker = served("plain")
    client.send(id=7, submit=jobs.dawdle(5))
    eventually(lambda: status().totals.launches == 2)
    os.kill(worker, signal.SIGKILL)
    is_failure(reply := client.receive(), "DEVICE_LOST", "killed by signal 9")
    assert reply.id == 7
    jobs.check(client)

    (worker,) = workers(status)
    with stopped(worker):
        client.send(id=8, status={})
        os.kill(worker, signal.SIGKILL)
    reply = client.receive()
    assert (reply.id, reply.WhichOneof("body")) == (8, "status")
    eventually(lambda: not workers(status))
    jobs.check(client)


@pytest.mark.daemon_with("--drain=0")
def test_a_stopped_daemon_answers_the_plain_job_under_way(served, jobs, status, lull):
    client, worker = served("plain")
    client.send(id=7, submit=jobs.dawdle(5))
    eventually(lambda: status().totals.launches == 2)
    succeeds(lull("stop"))
    assert has_ended(worker)
    is_failure(reply := client.receive(), "DEVICE_LOST", "daemon was stopped")
    assert (reply.id, client.receive()) == (7, None)


def test_a_worker_that_hangs_does_not_outlive_its_daemon(served, daemon):
    _, worker = served("client")
    with stopped(worker):
        daemon.process.kill()
        eventually(lambda: has_ended(worker))
