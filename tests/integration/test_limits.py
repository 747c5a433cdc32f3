"""Past a limit there is a clear refusal, and service again below it."""

import os
import resource

import pytest
from outcomes import eventually, fails, succeeds
from plain_client import is_failure, result_of
from processes import has_ended


@pytest.mark.daemon_with(settings="limits.clients = 2")
def test_a_client_past_the_limit_is_refused_and_status_still_answers(connect, jobs, lull):
    first, _ = connect(name="first"), connect(name="second")
    fails(lull("devices"), 1, "has 2 clients", "limits.clients")
    is_failure((late := connect()).ask(submit=jobs.add([1], 1)), "OUT_OF_MEMORY", "limits.clients")
    succeeds(lull("status"))
    first.close()
    eventually(lambda: late.ask(submit=jobs.add([1], 1)).HasField("result"))


def test_clients_are_refused_before_descriptors_run_out(connect, daemon, status):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (90, 90))
    for number in range(30):
        connect(name=str(number))
    is_failure(connect().ask(hello={"name": b"late"}), "OUT_OF_MEMORY", "30 clients", "open files")
    assert len(status().clients) == 30


@pytest.mark.daemon_with(settings="limits.workers = 1")
def test_a_worker_past_the_limit_is_refused_and_a_warm_one_makes_way(connect, jobs, status):
    members = [connect(device="cpu", group="g") for _ in range(2)]
    for member in members:
        jobs.check(member)
    other = connect({"POCL_DEVICES": "basic"}, device="cpu")
    is_failure(other.ask(submit=jobs.add([1], 1)), "OUT_OF_MEMORY", "--group", "limits.workers")
    for member in members:
        member.close()
    eventually(lambda: other.ask(submit=jobs.add([1], 1)).HasField("result"))
    eventually(lambda: len(status().workers) == 1)


def test_a_source_past_the_limit_is_refused(connect, jobs, lull, tmp_path):
    with (tmp_path / "k.cl").open("wb") as file:
        file.truncate((256 << 20) + 1)
    fails(lull("run", "k.cl", "--over=1"), 2, "k.cl", "larger than 256")
    source = {"text": bytes((256 << 20) + 1), "language": "OPENCL"}
    client = connect(device="cpu")
    is_failure(client.ask(submit={"source": source, "over": [1]}), "INVALID_ARGUMENT", "larger than 256")
    jobs.check(client)


@pytest.mark.daemon_with(settings="limits.pinned_mib = 8")
def test_a_plain_jobs_arrays_count_as_pinned_memory(connect, jobs):
    client = connect(device="cpu")
    for mib in (5, 7, 9, 8):
        reply = client.ask(submit=jobs.kernel("GLOBAL uint* out", "", {"zeroed_array": mib << 20}))
        is_failure(reply, "OUT_OF_MEMORY", "room for 8") if mib > 8 else result_of(reply)


@pytest.mark.daemon_with(settings="limits.compile_seconds = 5")
def test_a_compile_that_never_ends_fails_and_frees_its_group(connect, jobs, worker_of, tmp_path):
    # Only the driver's own compiler finds this header, and waits for its writer.
    os.mkfifo(header := tmp_path / "endless.h")
    source = {"text": f'#define H "{header}"\n#include H\nkernel void k() {{}}'.encode(), "name": b"slow.cl"}
    jobs.check(neighbour := connect(device="cpu", group="g", name="neighbour"))
    worker = worker_of("neighbour")
    reply = connect(device="cpu", group="g").ask(submit={"source": source, "over": [1]})
    is_failure(reply, "COMPILE_FAILED", "slow.cl did not compile within 5 s", "limits.compile_seconds")
    eventually(lambda: has_ended(worker) and not worker_of("neighbour"))
    jobs.check(neighbour)
