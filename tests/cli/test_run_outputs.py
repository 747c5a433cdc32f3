import json
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from outcomes import fails, is_refused, succeeds

ONE = "GLOBAL int* y"
TWO = "GLOBAL int* y, GLOBAL int* z"


def files_beside_the_source():
    return sorted(path.name for path in Path().iterdir() if path.stem != "k")


@pytest.mark.parametrize(
    ("c_type", "shape", "expected"),
    [
        ("float", "1000", np.zeros(1000, "f4")),
        ("uchar", "480x640", np.zeros((480, 640), "u1")),
        ("short4", "2x3", np.zeros((2, 3, 4), "i2")),
        ("long", "0", np.zeros(0, "i8")),
        ("void", "3:float16", np.zeros(3, "f2")),
    ],
)
def test_out_is_zeroed_and_has_the_parameters_type(run, c_type, shape, expected):
    succeeds(run(f"GLOBAL {c_type}* y", "", f"out:y.npy:{shape}"))
    np.testing.assert_array_equal(np.load("y.npy"), expected, strict=True)


def test_out_needs_a_type_where_the_kernel_has_none(run):
    is_refused(run("GLOBAL void* y", "", "out:y.npy:4"), "out:y.npy:4:float32")


def test_an_absurd_shape_is_refused(run):
    is_refused(run(ONE, "", "out:y.npy:4294967296x4294967296"), "y.npy", "absurd")


def test_names_may_hold_colons_and_spaces(run):
    np.save("at 12:30.npy", np.int32([4]))
    arguments = ["in:at 12:30.npy", "inout:at 12:30.npy:at 12:31.npy", "out:at 12:32.npy:1"]
    succeeds(run(f"GLOBAL const int* x, {TWO}", "*y += *x; *z = -*x;", *arguments))
    assert (np.load("at 12:31.npy").tolist(), np.load("at 12:32.npy").tolist()) == ([8], [-4])


def test_an_inout_that_splits_in_two_ways_is_refused(run):
    Path("a").touch()
    Path("a:b").touch()
    is_refused(run(ONE, "", "inout:a:b:c"), "'a' or 'a:b'")


def test_any_name_stays_text_in_json(run):
    output = succeeds(run(ONE, "", 'out:"\x1b\x9b\udcff.bin:1', "--json"))
    assert output.isascii() and "\x1b" not in output
    assert json.loads(output)["outputs"] == ['"\x1b\x9b\ufffd.bin']


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/z.npy", "No such file"),
        (".", "directory"),
        ("z" * 300, "too long"),
        ("z.png", "picture"),
        ("./y.npy", "two arguments"),
    ],
)
def test_an_unwritable_output_is_found_before_the_job_runs(run, lull, name, cause):
    def launches():
        return json.loads(lull("status", "--json").stdout)["totals"]["launches"]

    before = launches()
    is_refused(run(TWO, "", "out:y.npy:1", f"out:{name}:1"), name, cause)
    assert launches() == before
    assert files_beside_the_source() == []


def test_a_crashed_job_leaves_old_files_alone_and_makes_no_new_ones(run):
    Path("y.bin").write_text("old")
    fails(run(TWO, "*y = 1; z[1L << 44] = 1;", "out:y.bin:1", "out:z.bin:1"), 1, "lull: ")
    assert files_beside_the_source() == ["y.bin"]
    assert Path("y.bin").read_text() == "old"


def test_if_one_output_cannot_be_saved_none_is(run):
    # The limit holds for shared memory too, so it must leave room for the array but not for its header.
    size = 64 << 20

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    result = run(TWO, "", "out:y.npy:1", f"out:z.npy:{size // 4}", preexec_fn=limit_file_size)
    fails(result, 1, "z.npy", "too large")
    assert files_beside_the_source() == []


def test_replacing_a_file_keeps_its_links_and_permissions(run):
    Path("real.bin").write_text("old")
    Path("real.bin").chmod(0o640)
    Path("link.bin").symlink_to("real.bin")
    succeeds(run(TWO, "*y = 9;", "out:link.bin:1", "out:new.bin:1", umask=0o002))
    assert Path("link.bin").is_symlink()
    assert np.fromfile("real.bin", "i4").tolist() == [9]
    assert [Path(name).stat().st_mode & 0o777 for name in ("real.bin", "new.bin")] == [0o640, 0o664]


def test_a_pipe_is_written_and_not_replaced(run):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        succeeds(run(ONE, "*y = 9;", "out:pipe:1"))
        assert pipe.read() == np.int32(9).tobytes()
