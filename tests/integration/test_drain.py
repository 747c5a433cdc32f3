"""A stop lets running jobs finish, up to a deadline."""

import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jobs import outputs
from outcomes import PATIENCE_SECONDS, eventually, succeeds
from plain_client import is_failure, result_of
from processes import has_ended, stopped

A_SECOND_OF_WORK = """kernel void k(global uint* out) {
  uint state = 1;
  for (ulong turn = 0; turn < 1000000000; ++turn) state = state * state + 12345;
  out[0] = 42;
  out[1] = state;
}"""

patient = pytest.mark.daemon_with("--drain=1000")


@pytest.fixture
def busy(connect, jobs, status):
    """A client whose job is running, and its worker."""
    (client := connect(device="cpu")).send(id=7, submit=jobs.dawdle(1))
    eventually(lambda: status().totals.launches)
    return client, status().workers[0].pid


def begin_to_stop(daemon):
    daemon.process.terminate()
    eventually(lambda: not daemon.socket.exists())


@patient
def test_a_running_job_finishes_and_the_next_is_not_begun(busy, jobs, daemon):
    client, worker = busy
    with stopped(worker):
        client.send(id=8, submit=jobs.add([1], 1))
        begin_to_stop(daemon)
    assert outputs(reply := client.receive(), np.uint32)[0].size == 1 and reply.id == 7
    is_failure(client.receive(), "DEVICE_LOST", "daemon was stopped")
    assert daemon.process.wait(PATIENCE_SECONDS) == 0 and has_ended(worker)


@patient
def test_a_large_result_is_delivered_whole(connect, jobs, status, daemon):
    values = np.arange(1 << 21, dtype=np.uint32)
    (client := connect(device="cpu")).send(submit=jobs.add(values, 1))
    eventually(lambda: status().totals.jobs_completed)
    begin_to_stop(daemon)
    assert np.array_equal(outputs(client.receive(), np.uint32)[0], values + 1)


@patient
def test_lull_stop_returns_after_the_running_job(busy, lull):
    client, worker = busy
    succeeds(lull("stop"))
    assert has_ended(worker)
    result_of(client.receive())


@patient
def test_clients_without_jobs_do_not_delay_the_stop(connect, jobs, daemon):
    jobs.check(connect(device="cpu"))
    connect(name="has only said hello")
    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE_SECONDS) == 0


@pytest.mark.daemon_with("--drain=0.2")
def test_a_job_that_outlasts_the_deadline_fails(busy, daemon):
    client, worker = busy
    with stopped(worker):
        daemon.process.terminate()
        is_failure(client.receive(), "DEVICE_LOST", "daemon was stopped")
        assert daemon.process.wait(PATIENCE_SECONDS) == 0 and has_ended(worker)


@patient
def test_a_second_signal_ends_the_drain(busy, daemon):
    client, worker = busy
    with stopped(worker):
        begin_to_stop(daemon)
        daemon.process.send_signal(signal.SIGINT)
        is_failure(client.receive(), "DEVICE_LOST", "daemon was stopped")


@patient
def test_lull_run_gets_the_result_of_its_running_job(lull, daemon, status, tmp_path):
    (tmp_path / "k.cl").write_text(A_SECOND_OF_WORK)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lull, "run", "k.cl", "--device=cpu", "--over=1", "out:out.npy:2")
        eventually(lambda: status().totals.launches)
        daemon.process.terminate()
        succeeds(waiting.result())
    assert np.load(tmp_path / "out.npy")[0] == 42
    assert daemon.process.wait(PATIENCE_SECONDS) == 0
