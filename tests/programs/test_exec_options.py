"""What the options of `lull exec` do to a real OpenCL program."""

import json
import subprocess
from pathlib import Path

import pytest
from outcomes import succeeds

HOLD_A_BUFFER = """
import sys, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
cl.enqueue_copy(queue, cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4), b"lull")
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module", autouse=True)
def programs():
    subprocess.run([Path(__file__).parents[2] / "scripts/install-packages", "clinfo", "pyopencl"], check=True)


def test_device_narrows_what_a_descendant_sees_also_when_nested(lull, daemon, prefix):
    env = daemon.env | {
        "POCL_DEVICES": "pthread basic",
        "OCL_ICD_VENDORS": "pocl.icd",
        "OCL_ICD_FILENAMES": "",
    }

    def devices(*words):
        listing = succeeds(lull("exec", *words, "sh", "-c", "clinfo --list", env=env))
        return [line.split(": ", 1)[1] for line in listing.splitlines() if "Device #" in line]

    both = devices()
    assert len(set(both)) == 2
    assert devices("--device", "opencl:1") == both[1:]
    assert devices("--device", "opencl:1", prefix / "bin/lull", "exec") == both[1:]


def test_programs_of_one_group_share_a_worker(lull, daemon, prefix):
    command = [
        prefix / "bin/lull",
        "exec",
        "--device=cpu",
        "--group=g",
        "/usr/bin/python3",
        "-c",
        HOLD_A_BUFFER,
    ]
    pipes = {"env": daemon.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        assert first.stdout.readline() == second.stdout.readline() == "ready\n"
        status = json.loads(succeeds(lull("status", "--json")))

    (worker,) = status["workers"]
    assert worker["group"] == "g"
    served = {client["pid"] for client in status["clients"] if client["worker_pid"] == worker["pid"]}
    assert served == {first.pid, second.pid}


def test_units_are_what_the_program_sees_and_gets(lull, prefix):
    program = f"""
import subprocess, pyopencl as cl
(device,) = cl.get_platforms()[0].get_devices()
queue = cl.CommandQueue(cl.Context([device]))
cl.enqueue_copy(queue, cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4), b"lull")
assert (device.max_compute_units, device.partition_max_sub_devices) == (1, 0)
subprocess.run(["{prefix}/bin/lull", "status", "--json"], check=True)
"""
    told = succeeds(lull("exec", "--device", "cpu", "--units", 1, "/usr/bin/python3", "-c", program))
    assert [worker["device"].split("/")[1] for worker in json.loads(told)["workers"]] == ["units:0+1"]
