"""Which device and worker a client gets. Several PoCL devices stand in for several cards."""

import json
from pathlib import Path

import pytest
from outcomes import eventually, fails, succeeds
from plain_client import is_failure, result_of
from processes import stopped

THREE = {"POCL_DEVICES": "pthread pthread pthread", "OCL_ICD_VENDORS": "pocl.icd", "OCL_ICD_FILENAMES": ""}
ONE_BASIC = THREE | {"POCL_DEVICES": "basic"}
IDS = ["opencl:0", "opencl:1", "opencl:2"]


@pytest.fixture
def run(lull, daemon, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k() {}")
    return lambda variables, *options: lull(
        "run", "k.cl", "--over=1", "--json", *options, env=daemon.env | variables
    )


def device_of(result):
    return json.loads(succeeds(result))["device"]


def test_auto_spreads_clients_and_fills_the_gap_that_one_leaves(connect, jobs, status):
    clients = [connect(THREE) for _ in range(6)]
    devices = [jobs.check(client) for client in clients]
    assert sorted(devices[:3]) == sorted(devices[3:]) == IDS
    assert [jobs.check(client) for client in clients] == devices
    clients[4].close()
    eventually(lambda: len(status().clients) == 5)
    assert jobs.check(connect(THREE)) == devices[4]


def test_auto_prefers_the_device_that_has_a_warm_worker(run, status):
    assert device_of(run(THREE, "--device=opencl:2"))["id"] == "opencl:2"
    assert device_of(run(THREE))["id"] == "opencl:2"
    assert len(status().workers) == 1


def test_a_group_stays_together_and_apart_from_others(connect, jobs, status):
    clients = [connect(THREE, group=group) for group in "abab"]
    for client in clients:
        client.send(submit=jobs.add([1], 1))
    a, b, second_a, second_b = (result_of(client.receive()).device.id for client in clients)
    assert a == second_a != b == second_b
    assert sorted((each.group, each.clients) for each in status().workers) == [(b"a", 2), (b"b", 2)]


def test_a_group_stays_together_while_it_waits_for_a_worker(connect, jobs, status, worker_of):
    jobs.check(former := connect(THREE, name="former"))
    with stopped(worker := worker_of("former")):
        former.close()
        eventually(lambda: not status().clients)
        members = [connect(THREE, group="g") for _ in range(3)]
        for member in members:
            member.send(submit=jobs.add([1], 1))
        status()
    assert len({result_of(member.receive()).device.id for member in members}) == 1
    assert [(each.pid, each.clients) for each in status().workers] == [(worker, 3)]


def test_a_named_device_is_honoured_whatever_is_warm_or_in_the_group(run, connect, jobs):
    jobs.check(connect(THREE, device="opencl:0", group="g"))
    for wanted in ("opencl:1", "opencl:2", "opencl:0"):
        assert device_of(run(THREE, f"--device={wanted}", "--group=g"))["id"] == wanted
    assert device_of(run(THREE | {"LULL_DEVICE": "opencl:1"}))["id"] == "opencl:1"
    fails(run(THREE, "--device=opencl:3"), 1, "opencl:3", *IDS)


def test_each_client_sees_the_devices_of_its_own_variables(lull, daemon, run):
    def kinds(variables):
        devices = json.loads(succeeds(lull("devices", "--json", env=daemon.env | variables)))["devices"]
        return [each["name"].split("-")[0] for each in devices if each["kind"] == "cpu"]

    three, one = kinds(THREE), kinds(ONE_BASIC)
    assert (len(three), len(one)) == (3, 1) and one[0] not in three
    assert kinds(THREE) == three
    fails(run(ONE_BASIC, "--device=opencl:1"), 1, "no device that matches 'opencl:1'")


def test_a_worker_serves_only_clients_with_its_variables(run, connect, jobs, status, worker_of):
    threaded = device_of(run(THREE, "--device=opencl:0"))
    basic = device_of(run(ONE_BASIC))
    assert basic["id"] == threaded["id"] and basic["name"] != threaded["name"]
    assert len(status().workers) == 2

    for name, variables in (("three", THREE), ("basic", ONE_BASIC)):
        jobs.check(connect(variables, name=name, group="g", device="opencl:0"))
        environment = Path(f"/proc/{worker_of(name)}/environ").read_text().split("\0")
        assert f"POCL_DEVICES={variables['POCL_DEVICES']}" in environment


def test_load_is_counted_by_device_and_not_by_id(connect, jobs):
    mixed = THREE | {"POCL_DEVICES": "basic pthread"}
    threaded = THREE | {"POCL_DEVICES": "pthread"}
    assert jobs.check(connect(threaded)) == "opencl:0"
    # That was another device than this client's opencl:0.
    assert jobs.check(connect(mixed)) == "opencl:0"


def test_a_crash_on_one_device_spares_the_others(connect, jobs, worker_of):
    crasher, other = connect(THREE), connect(THREE, name="other")
    assert jobs.check(crasher) != jobs.check(other)
    worker = worker_of("other")
    is_failure(crasher.ask(submit=jobs.crash()), "DEVICE_LOST", "opencl:0")
    jobs.check(other)
    assert worker_of("other") == worker


@pytest.mark.daemon_with(**THREE)
def test_the_daemons_variables_are_defaults(connect, jobs):
    assert jobs.check(connect(device="opencl:2")) == "opencl:2"
    hello = {"device": b"opencl:2", "driver_variables": [b"POCL_DEVICES=pthread"]}
    is_failure(connect().ask(hello=hello), "NO_DEVICE", "opencl:2")


def test_a_hello_sets_no_variables_but_the_drivers(connect, jobs, worker_of):
    jobs.check(connect(THREE | {"GREETING": "hello"}, name="client"))
    assert b"GREETING" not in Path(f"/proc/{worker_of('client')}/environ").read_bytes()
