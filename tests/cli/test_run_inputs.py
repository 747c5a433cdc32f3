import io
from pathlib import Path

import numpy as np
import pytest
from outcomes import is_refused, succeeds

C_TYPES = {"u1": "uchar", "i2": "short", "i4": "int", "u8": "ulong", "f4": "float", "f8": "double"}
C_TYPES |= {"c8": "float2", "c16": "double2"}


def random_array(shape, dtype):
    parts = np.random.default_rng(7).uniform(0, 250, (2, *shape))
    return np.array(parts[0] + 1j * parts[1] if "c" in dtype else parts[0], dtype)


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def npy_of_shape(shape):
    return npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


def copy(run, source, count, c_type="float", **options):
    """Leaves in seen.bin the bytes that the kernel saw."""
    parameters = f"GLOBAL const {c_type}* x, GLOBAL {c_type}* y, ulong n"
    arguments = ["--over", count, f"in:{source}", f"out:seen.bin:{count}", count]
    return run(parameters, "if (i < n) y[i] = x[i];", *arguments, **options)


@pytest.mark.parametrize("dtype", C_TYPES)
@pytest.mark.parametrize(("byte_order", "order"), [("<", "C"), (">", "C"), ("<", "F"), (">", "F")])
def test_any_byte_and_axis_order_reads_as_a_plain_file(run, dtype, byte_order, order):
    plain = random_array((37, 5, 29), dtype)
    np.save("x.npy", plain.astype(byte_order + dtype, order=order))
    succeeds(copy(run, "x.npy", plain.size, C_TYPES[dtype]))
    assert Path("seen.bin").read_bytes() == plain.tobytes()


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (5,), (2, 3001), (1031, 2), (3, 1, 4, 1, 5, 9)])
def test_inout_keeps_the_shape_and_type(run, shape):
    plain = random_array(shape, "f4")
    header = f"{{'descr': '>f4', 'fortran_order': True, 'shape': {shape}}}"
    Path("x.npy").write_bytes(npy_with_header(header, plain.astype(">f4").tobytes("F")))
    body = "if (i < n) x[i] *= 2;"
    succeeds(run("GLOBAL float* x, ulong n", body, "--over", plain.size, "inout:x.npy:y.npy", plain.size))
    np.testing.assert_array_equal(np.load("y.npy"), plain * np.float32(2), strict=True)


def test_inout_keeps_complex_numbers_complex(run):
    np.save("x.npy", np.complex64([1 + 2j]))
    succeeds(run("GLOBAL float2* x", "x->y = 5;", "inout:x.npy:y.npy"))
    np.testing.assert_array_equal(np.load("y.npy"), np.complex64([1 + 5j]), strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_npy_version_is_read(run, version):
    with open("X.NPY", "wb") as file:
        np.lib.format.write_array(file, np.float32([1, 2, 3]), version)
    succeeds(copy(run, "X.NPY", 3))
    assert np.fromfile("seen.bin", "f4").tolist() == [1, 2, 3]


def test_a_header_from_another_writer_is_read(run):
    header = '{"shape":(1L,2L),"fortran_order":False,"descr":"=f4"}'
    Path("x.npy").write_bytes(npy_with_header(header, np.float32([4, 5]).tobytes()))
    succeeds(copy(run, "x.npy", 2))
    assert np.fromfile("seen.bin", "f4").tolist() == [4, 5]


def test_a_raw_file_holds_the_parameters_elements(run):
    np.int32([5, 6, 7]).tofile("x.dat")
    succeeds(run("GLOBAL int* x", "x[1] = -1;", "inout:x.dat:y.npy"))
    np.testing.assert_array_equal(np.load("y.npy"), np.int32([5, -1, 7]), strict=True)


def test_a_pipe_is_read_to_its_end(run):
    text = "0123456789" * 20_000
    succeeds(copy(run, "/dev/stdin", len(text), "uchar", input=text))
    assert Path("seen.bin").read_text() == text


GOOD = npy_bytes(np.zeros(100, "f4"))
BAD_FILES = {
    "empty": (b"", "not a .npy file"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file"),
    "cut in the header": (GOOD[:40], "truncated"),
    "cut in the data": (GOOD[:-1], "truncated"),
    "two arrays": (GOOD + GOOD, "too long"),
    "version 4": (GOOD[:6] + b"\4" + GOOD[7:], "version 4"),
    "huge header": (b"\x93NUMPY\2\0\xff\xff\xff\xff", "absurd"),
    "no shape": (npy_with_header("{'descr': '<f4', 'fortran_order': False}"), "malformed"),
    "negative shape": (npy_of_shape((-1,)), "malformed"),
    "huge shape": (npy_of_shape((2**50,)), "truncated"),
    "overflowing shape": (npy_of_shape((2**32, 2**32)), "absurd"),
    "countless axes": (npy_of_shape((1,) * 1000), "absurd"),
    "float64": (npy_bytes(np.zeros(4)), "float64"),
    "int32": (npy_bytes(np.zeros(4, "i4")), "int32"),
    "strings": (npy_bytes(np.array(["a"])), "<U1"),
    "objects": (npy_bytes(np.array([None])), "objects"),
    "structured": (npy_bytes(np.zeros(4, "f4,i4")), "structured"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_npy_file_is_refused_by_name_and_cause(run, kind):
    content, cause = BAD_FILES[kind]
    Path("bad.npy").write_bytes(content)
    is_refused(copy(run, "bad.npy", 1), "bad.npy", cause)
    assert not Path("seen.bin").exists()


def test_what_is_not_a_file_is_refused(run):
    Path("folder").mkdir()
    is_refused(copy(run, "missing.npy", 1), "missing.npy", "No such file")
    is_refused(copy(run, "folder", 1), "folder", "directory")


def test_a_raw_file_must_hold_whole_elements(run):
    Path("x.bin").write_bytes(bytes(7))
    is_refused(copy(run, "x.bin", 1), "x.bin", "7 bytes")


@pytest.mark.parametrize("name", ["x.png", "x.JPG", "x.pgm"])
def test_a_picture_is_never_read_as_raw_bytes(run, name):
    Path(name).write_bytes(bytes(8))
    is_refused(copy(run, name, 1), name, "picture")


@pytest.mark.parametrize("language", ["cl"])
def test_rows_of_three_are_not_taken_for_padded_vectors(run):
    np.save("x.npy", np.zeros((4, 3), "f4"))
    is_refused(copy(run, "x.npy", 1, "float3"), "x.npy", "pad")


def test_a_file_name_cannot_steer_the_terminal(run):
    is_refused(copy(run, "\x1b[2J\udcff.bin", 1), r"\x1b[2J\xff.bin")
