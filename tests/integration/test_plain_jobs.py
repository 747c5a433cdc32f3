"""`Submit` from a client that has only lull.proto, on every kind of device."""

import os
import re
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from jobs import Jobs, array, outputs
from outcomes import PATIENCE_SECONDS, eventually, succeeds
from plain_client import is_failure, result_of

shares_daemon = pytest.mark.shared_daemon


@pytest.fixture(params=["opencl_cpu", "opencl_gpu", "cuda"])
def target(request):
    if request.param != "opencl_cpu":
        request.getfixturevalue("cuda")
    return request.param


@pytest.fixture
def jobs(samples, target):
    return Jobs(samples, "cu" if target == "cuda" else "cl")


@pytest.fixture
def device(target):
    return "cpu" if target == "opencl_cpu" else "gpu"


@pytest.fixture
def client(connect, device):
    return connect(device=device, name="plain")


@shares_daemon
def test_the_manuals_example_runs(wire, daemon):
    manual = (Path(__file__).parents[2] / "docs/protocol.md").read_text()
    command = [sys.executable, "-c", re.search("```python\n(.*?)```", manual, re.DOTALL)[1]]
    folder = Path(wire.__file__).parent
    options = {"env": daemon.env, "cwd": folder, "capture_output": True, "text": True}
    assert succeeds(subprocess.run(command, timeout=PATIENCE_SECONDS, **options)) == "(2.5, 5.0, 7.5)\n"


@shares_daemon
def test_a_sample_finds_its_header_and_returns_only_what_is_not_const(client, jobs, samples, target):
    x, y = np.random.default_rng(1).integers(0, 1000, (2, 1001)).astype(np.float32)
    name = f"saxpy.{jobs.language}"
    source = {"text": (samples / name).read_bytes(), "name": name.encode(), "directory": bytes(samples)}
    arguments = [{"real": 2.5}, array(x), array(y), {"integer": x.size}]
    reply = client.ask(id=2**64 - 1, submit={"source": source, "over": [x.size], "arguments": arguments})
    ((index, data),) = outputs(reply, np.float32).items()
    assert (reply.id, index) == (2**64 - 1, 2) and np.array_equal(data, 2.5 * x + y)
    assert reply.result.device.id.startswith(target.split("_")[0] + ":")
    assert reply.result.device.is_gpu == (target != "opencl_cpu")


@shares_daemon
def test_numbers_arrive_in_their_parameters_types(client, jobs):
    job = jobs.kernel(
        "GLOBAL long* out, short a, ulong b, float c, float d, int2 e",
        "out[0] = a; out[1] = b; out[2] = c * 4; out[3] = d; out[4] = e.x; out[5] = e.y;",
        {"zeroed_array": 48},
        {"integer": -32768},
        {"unsigned_integer": 2**64 - 2},
        {"real": 0.75},
        {"integer": 7},
        {"packed": struct.pack("<2i", -5, 6)},
    )
    assert outputs(client.ask(submit=job), np.int64)[0].tolist() == [-32768, -2, 3, 7, -5, 6]


@shares_daemon
def test_a_grid_of_blocks_has_its_shared_memory(client, jobs):
    body = (
        "size_t at = get_local_id(0); tile[at] = at + 4 * get_group_id(1); block_barrier();"
        "out[4 * get_group_id(1) + at] = tile[3 - at];"
    )
    shape, out = {"grid": [1, 2], "block": [4, 1]}, {"zeroed_array": 32}
    if jobs.language == "cl":
        job = jobs.kernel("global uint* out, local uint* tile", body, out, {"local": 16}, **shape)
    else:
        job = jobs.kernel("uint* out", "extern __shared__ uint tile[];" + body, out, shared_bytes=16, **shape)
    assert outputs(client.ask(submit=job), np.uint32)[0].tolist() == [3, 2, 1, 0, 7, 6, 5, 4]


@shares_daemon
def test_a_zeroed_array_holds_nothing_of_the_last_job(client, jobs):
    result_of(client.ask(submit=jobs.add(range(5000), 1)))
    job = jobs.kernel(
        "GLOBAL uint* a, GLOBAL uint* b", "b[1] = 9;", {"zeroed_array": 8}, {"zeroed_array": 12}
    )
    arrays = outputs(client.ask(submit=job), np.uint32)
    assert {index: data.tolist() for index, data in arrays.items()} == {0: [0, 0], 1: [0, 9, 0]}


@shares_daemon
def test_empty_arrays_launches_and_parameter_lists_are_jobs_too(client, jobs):
    assert outputs(client.ask(submit=jobs.add([], 1)), np.uint32)[0].size == 0
    assert outputs(client.ask(submit=jobs.add([5], 1) | {"over": [0]}), np.uint32)[0].tolist() == [5]
    assert outputs(client.ask(submit=jobs.kernel("", "")), np.uint32) == {}
    job = jobs.kernel("GLOBAL uint* a, GLOBAL uint* b", "b[0] = 9;", {"array": b""}, {"zeroed_array": 4})
    assert outputs(client.ask(submit=job), np.uint32)[1].tolist() == [9]


@shares_daemon
def test_requests_in_flight_are_answered_in_order(client, jobs):
    def send_all():
        for number in range(1, 301):
            client.send(id=number, submit=jobs.add(range(10 * number), -1 if number % 7 == 0 else number))

    sender = threading.Thread(target=send_all)
    sender.start()
    for number in range(1, 301):
        assert (reply := client.receive()).id == number
        if number % 7 == 0:
            is_failure(reply, "INVALID_ARGUMENT", "amount")
        else:
            assert np.array_equal(outputs(reply, np.uint32)[0], np.arange(10 * number) + number)
    sender.join()


@shares_daemon
def test_more_programs_than_stay_loaded_take_turns(client, jobs, target):
    if target == "opencl_gpu":
        pytest.skip("this driver compiles slowly, and the others cover the same code")
    for number in [0, 1, 0, *range(10), 0, 9]:
        job = jobs.kernel("GLOBAL uint* out", f"*out = {number};", {"zeroed_array": 4})
        assert outputs(client.ask(submit=job), np.uint32)[0].tolist() == [number]


@shares_daemon
def test_large_and_small_arrays_take_turns(client, jobs):
    for count in (1, 25_000_001, 3, 30_000_000):
        values = np.arange(count, dtype=np.uint32)
        assert np.array_equal(outputs(client.ask(submit=jobs.add(values, 7)), np.uint32)[0], values + 7)


@shares_daemon
def test_a_client_that_has_shut_its_sending_side_gets_its_whole_reply(client, jobs, status):
    values = np.arange(200_000, dtype=np.uint32)
    client.send(submit=jobs.add(values, 1))
    client.socket.shutdown(socket.SHUT_WR)
    # The daemon gets to see the end of the requests, while most of the reply is still with it.
    client.socket.recv(1, socket.MSG_PEEK)
    status()
    assert np.array_equal(outputs(client.receive(), np.uint32)[0], values + 1)
    assert client.receive() is None


@shares_daemon
def test_a_refusal_names_its_cause_and_the_connection_goes_on(client, jobs, worker_of):
    good = jobs.add([1], 1)
    values, amount, count = good["arguments"]
    jobs.check(client)
    worker = worker_of("plain")
    for change, *message_parts in [
        ({"kernel": "absent"}, "no kernel 'absent'", "it has: k"),
        ({"over": []}, "either `over` or `grid`"),
        ({"grid": [1], "block": [1]}, "either `over` or `grid`"),
        ({"over": [], "grid": [1], "block": []}, "`block`"),
        ({"over": [1, 1, 1, 1]}, "`over` takes 1 to 3 sizes"),
        ({"block": [1 << 20]}, "block"),
        ({"block": [(1 << 32) + 1]}, "block"),
        ({"over": [1 << 63, 1 << 63], "block": []}, "'k'"),
        ({"shared_bytes": (1 << 32) + 4}, "shared"),
        ({"arguments": [values, amount]}, "takes 3 arguments but got 2", "count"),
        ({"arguments": [values, {}, count]}, "amount", "no value"),
        ({"arguments": [values, {"integer": 1 << 32}, count]}, "amount", "4294967296"),
        ({"arguments": [values, {"real": 0.5}, count]}, "amount", "0.5"),
        ({"arguments": [values, {"packed": b"abc"}, count]}, "amount", "3"),
        ({"arguments": [values, values, count]}, "amount", "not an array"),
        ({"arguments": [amount, amount, count]}, "values", "takes an array"),
        ({"arguments": [{"local": 4}, amount, count]}, "values", "not local memory"),
        ({"arguments": [{"array": b"abcde"}, amount, count]}, "values", "5 bytes"),
        ({"arguments": [{"zeroed_array": 1 << 30}, amount, count]}, "values", "what a frame holds"),
        ({"arguments": [{"zeroed_array": 2**64 - 4}, amount, count]}, "values", "what a frame holds"),
        ({"source": {}}, "cannot tell the language"),
        ({"source": good["source"] | {"language": 9}}, "no language number 9"),
        ({"source": good["source"] | {"language": 256}}, "no language number 256"),
    ]:
        is_failure(client.ask(submit=good | change), "INVALID_ARGUMENT", *message_parts)
    is_failure(client.ask(submit=jobs.kernel("", "undeclared = 1;")), "COMPILE_FAILED", "undeclared", "k.c")
    is_failure(client.ask(hello={}), "INVALID_ARGUMENT", "before any job")
    jobs.check(client)
    assert worker_of("plain") == worker


@shares_daemon
def test_arrays_beyond_the_machines_memory_are_refused(client, jobs):
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 2**30 + 1
    if gibibytes > 120:
        pytest.skip("a kernel cannot have enough parameters to fill this machine")
    parameters = ", ".join(f"GLOBAL const uint* a{index}" for index in range(gibibytes))
    job = jobs.kernel(parameters, "", *[{"zeroed_array": 1 << 30}] * gibibytes)
    is_failure(client.ask(submit=job), "OUT_OF_MEMORY", "GiB")
    jobs.check(client)


@shares_daemon
def test_a_device_that_is_missing_or_misspelled_is_refused(connect, samples):
    is_failure(connect().ask(hello={"device": b"opencl:99"}), "NO_DEVICE", "opencl:99", "opencl:0")
    is_failure(connect().ask(hello={"device": b"fast"}), "INVALID_ARGUMENT", "'fast' is not a device")
    is_failure(connect(device="cpu").ask(submit=Jobs(samples, "cu").add([1], 1)), "NO_DEVICE", "CUDA")


def test_a_crash_fails_its_own_job_and_the_next_one_runs(client, jobs, status):
    client.send(id=1, submit=jobs.crash())
    client.send(id=2, submit=jobs.add([1], 2))
    crashed, following = client.receive(), client.receive()
    is_failure(crashed, "DEVICE_LOST", "kernel crashed")
    assert (crashed.id, following.id, outputs(following, np.uint32)[0].tolist()) == (1, 2, [3])
    now = status()
    assert (now.totals.jobs_failed, now.totals.jobs_completed, now.worker_restarts) == (1, 1, 1)


def test_a_client_that_leaves_in_mid_job_costs_its_group_nothing(connect, jobs, device, status, worker_of):
    leaver, neighbour = (connect(device=device, group="g", name=name) for name in ("leaver", "neighbour"))
    jobs.check(neighbour)
    worker = worker_of("neighbour")
    leaver.send(submit=jobs.dawdle(0.3))
    eventually(lambda: status().totals.launches == 2)
    assert worker_of("leaver") == worker
    leaver.close()
    jobs.check(neighbour)
    eventually(lambda: status().totals.jobs_completed == 3)
    assert [(each.name, each.worker_pid) for each in status().clients] == [(b"neighbour", worker)]


@shares_daemon
def test_a_client_stays_listed_when_it_asks_for_the_status(client, jobs):
    jobs.check(client)
    assert (b"plain", os.getpid()) in [(each.name, each.pid) for each in client.status().clients]
