"""Workers that die through no client's fault are started ever more slowly. Other deaths lock nobody out."""

import os
import signal
import socket

import pytest
from mock_drivers import states
from outcomes import eventually, fails
from plain_client import is_failure

STATUS = "status", "--json"


@pytest.fixture
def client(drivers, connect):
    drivers.install_icd()
    return connect(drivers.variables, name="client")


@pytest.mark.parametrize("mood", ["absent", "crash", "killed"])
def test_a_client_never_hears_of_a_driver_that_failed_to_start_once(drivers, client, jobs, mood):
    """ollama 5464."""
    drivers.set(worker_once=mood)
    jobs.check(client)
    assert len(drivers.starts_of("worker")) == 2


def test_workers_that_keep_dying_at_start_are_given_up_for_a_while(drivers, client, jobs, mocked):
    drivers.set(worker="crash")
    is_failure(
        client.ask(submit=jobs.add([1], 1)), "NO_DEVICE", "is failing", "signal 11", "Try again in 1 s"
    )
    assert len(drivers.starts_of("worker")) == 3
    eventually(lambda: "Try again in 2 s" in client.ask(submit=jobs.add([1], 1)).failure.message)
    assert len(drivers.starts_of("worker")) == 4
    devices, problems = states(mocked(*STATUS))
    assert devices == {"opencl:0": "failing"} and "signal 11" in problems

    drivers.set(worker="")
    eventually(lambda: client.ask(submit=jobs.add([1], 1)).HasField("result"))
    assert states(mocked(*STATUS))[0] == {"opencl:0": "ready"}


def test_workers_that_keep_dying_untouched_are_given_up_too(drivers, connect):
    drivers.install_icd()
    drivers.set(worker="fragile")
    for _ in range(3):
        (client := connect(drivers.variables)).send(attach={})
        with socket.socket(fileno=socket.recv_fds(client.socket, 100, 1)[1][0]) as worker:
            assert worker.recv(1)
            drivers.set(blow="")
            is_failure(client.receive(), "DEVICE_LOST", "signal 11")
    assert [each.is_failing for each in client.status().devices.found] == [True]


@pytest.mark.daemon_with(settings="workers.discovery_seconds = 3")
def test_a_worker_that_hangs_at_start_keeps_its_client_waiting_only_once(drivers, client, jobs):
    drivers.set(worker="hang")
    is_failure(client.ask(submit=jobs.add([1], 1)), "NO_DEVICE", "hung while starting")
    assert len(drivers.starts_of("worker")) == 1


def test_workers_that_are_always_killed_at_start_end_the_wait_and_cost_no_budget(drivers, client, jobs):
    drivers.set(worker="killed")
    is_failure(client.ask(submit=jobs.add([1], 1)), "NO_DEVICE", "keep being killed")
    drivers.set(worker="")
    jobs.check(client)


def test_a_full_card_refuses_one_client_and_not_the_next(drivers, mocked, samples, mock_cuda):
    drivers.install_cuda()
    drivers.set(worker="full")
    for _ in range(4):
        fails(mocked("run", samples / "saxpy.cu", "--over=1"), 1, "cuda:0", "cannot create a CUDA context")
    assert len(drivers.starts_of("worker")) == 4
    assert states(mocked(*STATUS))[0] == {"cuda:0": "ready"}


def test_kills_and_faulting_kernels_lock_nobody_out(connect, jobs, status, worker_of):
    crasher, victim = connect(device="cpu"), connect(device="cpu", name="victim")
    for _ in range(4):
        is_failure(crasher.ask(submit=jobs.crash()), "DEVICE_LOST", "a kernel crashed")
        jobs.check(victim)
        os.kill(worker_of("victim"), signal.SIGKILL)
        eventually(lambda: not status().workers)
    assert not any(each.is_failing for each in status().devices.found)
