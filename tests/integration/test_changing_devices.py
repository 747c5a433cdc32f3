"""Devices that come late, hang in discovery or vanish."""

import sys

import pytest
from mock_drivers import states
from outcomes import eventually, fails, succeeds
from plain_client import is_failure
from processes import has_ended

IMPATIENT = pytest.mark.daemon_with(settings="workers.discovery_seconds = 3")
STATUS = "status", "--json"


def test_a_driver_that_is_installed_after_the_daemon_started_is_picked_up(drivers, mocked, mock_cuda):
    """BOINC 3150."""
    drivers.install_pocl()
    devices, problems = states(mocked(*STATUS))
    assert devices == {"opencl:0": "ready"} and "cuda: " in problems
    drivers.install_cuda()
    assert states(mocked(*STATUS)) == ({"cuda:0": "ready", "opencl:0": "ready"}, "")


def test_a_device_that_comes_late_serves_the_first_client_that_asks_for_it(drivers, mocked, connect, jobs):
    """BOINC 3150."""
    drivers.install_icd()
    drivers.set(devices="basic")
    assert list(states(mocked(*STATUS))[0]) == ["opencl:0"]
    drivers.set(devices="basic pthread")
    assert jobs.check(connect(drivers.variables, device="opencl:1")) == "opencl:1"


@IMPATIENT
def test_a_driver_that_failed_once_in_discovery_recovers_unasked(drivers, mocked, mock_cuda):
    """ollama 5464."""
    drivers.install_pocl()
    drivers.install_cuda()
    drivers.set(probe_once="asleep")
    assert "cannot start the CUDA driver: asleep" in succeeds(mocked("status"))
    eventually(lambda: "cuda:0" in states(mocked(*STATUS))[0])


@IMPATIENT
@pytest.mark.parametrize(("mood", "told"), [("hang", "hung"), ("crash", "crashed")])
def test_one_vendors_driver_cannot_keep_the_others_from_serving(drivers, mocked, connect, jobs, mood, told):
    """BOINC 5183."""
    drivers.install_pocl()
    drivers.install_icd()
    drivers.set(probe=mood, worker=mood)
    devices, problems = states(mocked(*STATUS))
    assert devices == {"opencl:0": "ready"} and f"libmock_icd.so {told}" in problems
    first_probes = drivers.starts_of("probe")
    jobs.check(connect(drivers.variables))
    assert not drivers.starts_of("worker")
    eventually(lambda: all(map(has_ended, first_probes)))
    drivers.set(probe="absent", worker="absent")
    eventually(lambda: "libmock_icd" not in states(mocked(*STATUS))[1])


@IMPATIENT
def test_opencl_serves_while_cudas_driver_hangs_and_nobody_waits_for_that_twice(
    drivers, mocked, connect, jobs, mock_cuda
):
    drivers.install_pocl()
    drivers.install_cuda()
    drivers.set(probe="hang")
    assert "cuda: a driver hung" in states(mocked(*STATUS))[1]
    eventually(lambda: mocked(*STATUS) and len(drivers.starts_of("probe")) > 1)
    connect(drivers.variables)
    assert not has_ended(drivers.starts_of("probe")[-1])
    jobs.check(connect(drivers.variables))


def test_a_device_that_vanishes_is_named_and_its_number_leads_nobody_astray(drivers, mocked, connect, jobs):
    drivers.install_icd()
    drivers.set(devices="basic pthread")
    assert len(states(mocked(*STATUS))[0]) == 2
    drivers.set(devices="pthread")
    reply = connect(drivers.variables, device="opencl:0").ask(submit=jobs.add([1], 1))
    is_failure(reply, "NO_DEVICE", "opencl:0 (basic", "it is gone")
    devices, problems = states(mocked(*STATUS))
    assert devices == {"opencl:0": "ready"} and "which was opencl:0: it is gone" in problems
    jobs.check(connect(drivers.variables))

    drivers.set(devices="basic pthread")
    jobs.check(connect(drivers.variables, device="opencl:1"))
    assert "which was" not in states(mocked(*STATUS))[1]


def test_a_toolkit_that_is_newer_than_the_driver_is_told_with_both_versions(
    drivers, mocked, samples, mock_cuda
):
    """hashcat 4728."""
    drivers.install_cuda()
    result = mocked("run", samples / "saxpy.cu", "--over=1")
    if "NVRTC (libnvrtc.so) is not installed" in result.stderr:
        pytest.skip("no NVRTC")
    fails(result, 2, "needs a newer driver", "supports CUDA 11.8", "the toolkit is CUDA 1")


LATE_USER = """
import ctypes as c, sys
cl, platform, device, status = c.CDLL("libOpenCL.so.1"), c.c_void_p(), c.c_void_p(), c.c_int()
assert cl.clGetPlatformIDs(1, c.byref(platform), None) == 0
assert cl.clGetDeviceIDs(platform, c.c_ulong(2), 1, c.byref(device), None) == 0
open(sys.argv[1] + "/devices", "w").write(sys.argv[2])
open(sys.argv[1] + "/vendors/news", "w")
cl.clCreateContext.restype = c.c_void_p
context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, c.byref(status)))
if context:
    cl.clCreateCommandQueue(context, device, c.c_ulong(0), c.byref(status))
print(status.value)
"""


@pytest.mark.parametrize(("later", "status"), [("basic pthread", "0"), ("pthread", "-2")])
def test_an_opencl_program_never_gets_another_device_than_it_listed(drivers, mocked, later, status):
    if (drivers.prefix / "sanitizer-reports").exists():
        pytest.skip("Python cannot load a sanitized driver")
    drivers.install_icd()
    drivers.set(devices="basic")
    assert succeeds(mocked("exec", sys.executable, "-c", LATE_USER, drivers.folder, later)).strip() == status
