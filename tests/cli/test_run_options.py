import json
from pathlib import Path

import numpy as np
import pytest
from outcomes import fails, is_refused, succeeds

OUT = "GLOBAL int* y"


def test_the_documented_saxpy_command_works(lull, samples, language):
    x, y = np.random.default_rng(1).integers(-999, 999, (2, 1_000_000)).astype("f4")
    np.save("x.npy", x)
    np.save("y.npy", y)
    arguments = ["--over", "1000000", "2.0", "in:x.npy", "inout:y.npy:result.npy", "1000000"]
    assert "saxpy on " in succeeds(lull("run", samples / f"saxpy.{language}", *arguments))
    np.testing.assert_array_equal(np.load("result.npy"), 2 * x + y)
    np.testing.assert_array_equal(np.load("y.npy"), y)


def test_a_timeout_ends_an_endless_kernel(run):
    body = "uint s = 1; for (ulong turn = 0; turn < 7000000000; ++turn) s = s * s + 12345; y[0] = s;"
    fails(run(OUT, body, "--timeout", "300ms", "out:y.npy:1"), 1, "timeout of 0.3 s")
    assert not Path("y.npy").exists()
    succeeds(run(OUT, "y[0] = 1;", "--timeout", "1m", "out:y.npy:1"))
    for mistake in ["5", "-1s", "soon", "1e3s", "nans"]:
        is_refused(run(OUT, "y[0] = 1;", f"--timeout={mistake}", "out:y.npy:1"), "--timeout", "5s")


def test_the_report_names_the_device_and_the_times(run, lull):
    report = json.loads(succeeds(run(OUT, "y[0] = 1;", "out:y.npy:1", "--json")))
    assert report["device"] in json.loads(lull("devices", "--json").stdout)["devices"]
    assert (report["kernel"], report["runs"], report["outputs"]) == ("k", 1, ["y.npy"])
    assert isinstance(report["seconds"], float) and isinstance(report["kernel_seconds"], float)
    assert "{id} ({name})".format(**report["device"]) in succeeds(run(OUT, "y[0] = 1;", "out:y.npy:1"))


@pytest.mark.parametrize(
    ("shape", "items_then_block"),
    [
        ("--grid 3 --block 5", [15, 1, 1, 5, 1, 1]),
        ("--grid 2,3,4 --block 4,2", [8, 6, 4, 4, 2, 1]),
        ("--over 12,6 --block 4,3", [12, 6, 1, 4, 3, 1]),
    ],
)
def test_the_kernel_sees_the_shape_that_was_typed(run, shape, items_then_block):
    body = "for (int a = 0; a < 3; ++a) { y[a] = get_global_size(a); y[3 + a] = get_local_size(a); }"
    succeeds(run(OUT, body, *shape.split(), "out:y.npy:6"))
    assert np.load("y.npy").tolist() == items_then_block


def test_zero_work_items_do_nothing(run):
    succeeds(run(OUT, "y[0] = 1;", "--over", 0, "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [0]


@pytest.mark.parametrize("runs", [1, 2, 5000])
def test_each_repeat_sees_what_the_last_one_left(run, runs):
    np.save("step.npy", np.int32([3]))
    succeeds(run(f"GLOBAL const int* x, {OUT}", "*y += *x;", "--repeat", runs, "in:step.npy", "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [3 * runs]


@pytest.mark.parametrize("policy", ["auto", "block", "yield", "spin"])
def test_every_wait_policy_gives_the_result(run, policy):
    succeeds(run(OUT, "y[0] = 7;", "--wait", policy, "--group", "friends", "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [7]


def test_defines_and_include_folders_reach_the_compiler(run):
    Path("my headers").mkdir()
    Path("my headers/c.h").write_text("#define C 100\n")
    body = '\n#include "c.h"\ny[0] = A + B + C;'
    succeeds(run(OUT, body, "-DA=1", "-I", "my headers", "-D", "B=20", "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [121]


def test_one_of_several_kernels_must_be_named(run):
    body = f"y[0] = 1; }} KERNEL void other({OUT}) {{ y[0] = 2;"
    is_refused(run(OUT, body, "out:y.npy:1"), "several", "other")
    is_refused(run(OUT, body, "--kernel", "third", "out:y.npy:1"), "third", "other")
    succeeds(run(OUT, body, "--kernel", "other", "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [2]


def test_a_block_shares_local_or_dynamic_memory(run, language):
    reverse = "s[i] = i; block_barrier(); y[i] = s[3 - i];"
    common = ["--grid", 1, "--block", 4, "out:y.npy:4"]
    if language == "cl":
        succeeds(run(f"{OUT}, SHARED_POINTER int* s", reverse, *common, "local:16"))
    else:
        succeeds(run(OUT, f"extern __shared__ int s[]; {reverse}", *common, "--shared", 16))
    assert np.load("y.npy").tolist() == [3, 2, 1, 0]


def test_a_source_saved_on_windows_gives_the_same_result(lull, samples, language):
    for name in ("portable.h", "saxpy.cl", "saxpy.cu"):
        Path(name).write_text((samples / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    np.save("x.npy", np.float32([1, 2]))
    succeeds(lull("run", f"saxpy.{language}", "--over", 2, 3, "in:x.npy", "out:y.npy:2", 2))
    assert np.load("y.npy").tolist() == [3, 6]


def test_a_compile_error_names_the_file_and_line(run, language):
    place = {"cl": "k.cl:3", "cu": "k.cu(3)"}[language]
    is_refused(run(OUT, "\ny[0] = unheard_of;", "out:y.npy:1"), place, "unheard_of")


def test_an_impossible_block_is_refused(run):
    is_refused(run(OUT, "", "--grid", 1, "--block", 1_000_000, "out:y.npy:1"), "block")


def test_an_array_beyond_all_memory_fails_the_job(run):
    fails(run(OUT, "", "out:y.npy:1000000x1000000x100"), 1, "memory")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--over 1", "FILE"),
        ("k.cl", "--over"),
        ("k.cl --block 4", "--over"),
        ("k.cl --grid 4", "--block"),
        ("k.cl --over 4 --grid 4 --block 1", "excludes"),
        ("k.cl --over -4", "'-4'"),
        ("k.cl --over 1.5", "'1.5'"),
        ("k.cl --over 4,", "'4,'"),
        ("k.cl --over 1,2,3,4", "three"),
        ("k.cl --over 18446744073709551616", "18446744073709551616"),
        ("k.cl --over 1 --repeat 0", "--repeat"),
        ("k.cl --over 1 --repeat -1", "--repeat"),
        ("k.cl --over 1 --shared lots", "--shared"),
        ("k.cl --over 1 --wait nap", "nap"),
        ("k.cl --over 1 --frobnicate", "--frobnicate"),
        ("k.cl --over 1 in:", "in:FILE"),
        ("k.cl --over 1 out:y.npy", "out:FILE:SHAPE"),
        ("k.cl --over 1 out:y.npy:4,4", "64x48"),
        ("k.cl --over 1 inout:y.npy", "inout:FILE:RESULT"),
        ("k.cl --over 1 local:much", "'much'"),
        ("missing.cl --over 1", "missing.cl"),
    ],
)
def test_wrong_usage_is_refused_with_its_cause(lull, words, cause):
    Path("k.cl").write_text("kernel void k() {}")
    is_refused(lull("run", *words.split()), cause)


def test_a_device_that_is_not_there_fails_the_job(lull):
    Path("k.cl").write_text("kernel void k() {}")
    fails(lull("run", "k.cl", "--over", 1, "--device", "opencl:99"), 1, "opencl:99")
