from pathlib import Path

import numpy as np
import pytest
from outcomes import is_refused, succeeds


def echo(run, type_name, text):
    return run(f"{type_name} value, GLOBAL {type_name}* y", "*y = value;", text, "out:y.npy:1")


@pytest.mark.parametrize(
    ("type_name", "text", "expected"),
    [
        ("int", "-3", np.int32(-3)),
        ("int", "+010", np.int32(10)),
        ("int", "1e6", np.int32(1_000_000)),
        ("uint", "0xFFFFFFFF", np.uint32(2**32 - 1)),
        ("long", "-9223372036854775808", np.int64(-(2**63))),
        ("long", "9007199254740993", np.int64(2**53 + 1)),
        ("ulong", "18446744073709551615", np.uint64(2**64 - 1)),
        ("float", "2", np.float32(2)),
        ("float", "-0", np.float32(-0.0)),
        ("float", "-.5", np.float32(-0.5)),
        ("float", "-inf", np.float32("-inf")),
        ("float", "100000000000000000000", np.float32(1e20)),
        ("double", "-1e-300", np.float64(-1e-300)),
        ("float2", "-1.5,2", np.float32([-1.5, 2])),
        ("int4", "1, -2, 3, -4", np.int32([1, -2, 3, -4])),
    ],
)
def test_a_number_arrives_bit_for_bit(run, type_name, text, expected):
    succeeds(echo(run, type_name, text))
    (arrived,) = np.load("y.npy")
    assert (arrived.dtype, arrived.shape, arrived.tobytes()) == (
        expected.dtype,
        expected.shape,
        expected.tobytes(),
    )


@pytest.mark.parametrize(
    ("type_name", "text", "cause"),
    [
        ("int", "2.5", "does not fit"),
        ("int", "2147483648", "does not fit"),
        ("uint", "-1", "does not fit"),
        ("long", "-9223372036854775809", "does not fit"),
        ("ulong", "18446744073709551616", "does not fit"),
        ("float", "1e39", "does not fit"),
        ("float", "1,5", "float32"),
        ("float", "two", "'two'"),
        ("float", "", "not a number"),
        ("float", "out:z.npy:1", "array"),
        ("int4", "1,2,3", "int32x4"),
        ("int4", ",".join(["1"] * 260), "260"),
    ],
)
def test_a_number_that_does_not_fit_is_refused_by_parameter_name(run, type_name, text, cause):
    is_refused(echo(run, type_name, text), " value)", cause)


def test_a_wrong_count_is_refused_with_the_signature(run):
    is_refused(run("int first, int second", "", 1), "second", "missing")
    is_refused(run("int first, int second", "", 1, 2, "in:unread.npy"), "takes 2", "got 3")


def test_a_struct_comes_from_a_file_and_never_from_guessing(run):
    body = "} typedef struct { int a; float b; long c; } S;"
    body += "KERNEL void s(S v, GLOBAL float* y) { *y = v.a + v.b + v.c;"
    np.array([(1, 0.5, 20)], "i4,f4,i8").tofile("s.bin")
    Path("short.bin").write_bytes(bytes(12))
    succeeds(run("", body, "--kernel", "s", "in:s.bin", "out:y.npy:1"))
    assert np.load("y.npy").tolist() == [21.5]
    is_refused(run("", body, "--kernel", "s", "1,2", "out:y.npy:1"), "struct", "16 bytes")
    is_refused(run("", body, "--kernel", "s", "in:short.bin", "out:y.npy:1"), "short.bin", "16 bytes")
