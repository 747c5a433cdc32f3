"""The benchmark runs, checks its results and reports them. Nothing here depends on speed."""

import json
import math
import os
import signal
import subprocess

import pytest

BRIEFLY = ["--device", "cpu", "--seconds", "0.01", "--timeout", "300"]
WORST_CASES = ["reads", "copies"]


@pytest.fixture
def start_bench(prefix, scratch):
    def start(*arguments):
        command = [prefix / "bin/lull-bench", *arguments]
        env = os.environ | {"TMPDIR": str(scratch)}
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    return start


def finish(process):
    out, err = process.communicate()
    return process.returncode, out, err


def numbers_in(figures):
    if isinstance(figures, dict):
        return [number for part in figures.values() for number in numbers_in(part)]
    return [figures]


@pytest.mark.parametrize(
    ("selection", "rows", "left_out"),
    [
        ([], [1, 2, 3, 4, 5, 6, 7, 8, 13, 14, 15, 16, 18, *WORST_CASES, "weights"], [9, 10, 11, 12, 17, 20]),
        (["--rows", "20,9,10,11,17"], [9, 10, 11, 17, 20], []),
    ],
    ids=["default", "named"],
)
def test_a_run_on_the_cpu_reports_checked_figures(start_bench, scratch, selection, rows, left_out):
    status, out, table = finish(start_bench(*BRIEFLY, "--json", *selection))

    assert status == 0, table
    report = json.loads(out)
    assert report["device"]["name"] in table
    assert [row["row"] for row in report["rows"]] == rows
    assert report["left_out"] == left_out
    assert report["judged"] is False
    for row in report["rows"]:
        assert row["checked"]
        assert row["row"] in WORST_CASES or any(case["targets"] for case in row["cases"])
        assert row["row"] in (4, 18, "weights") or any(len(case["sides"]) > 1 for case in row["cases"])
        for case in row["cases"]:
            assert "lull" in case["sides"]
            assert all(math.isfinite(number) for number in numbers_in(case["sides"]))
            assert all((target["met"] is None) == (row["row"] != 16) for target in case["targets"])
    assert not list(scratch.iterdir())


def test_the_scale_section_compares_each_count_with_the_usual_one(start_bench):
    status, out, table = finish(start_bench(*BRIEFLY, "--json", "--rows", "scale"))

    assert status == 0, table
    (row,) = json.loads(out)["rows"]
    assert row["row"] == "scale"
    compared = [case["name"] for case in row["cases"] if case["targets"]]
    assert [name.split(" ", 1)[1] for name in compared[:2]] == ["independent jobs", "dependent jobs"]
    assert compared[2:] == ["160 clients", "80 queues", "10000 buffers", "100000 buffers"]
    assert all(0 < number < math.inf for case in row["cases"] for number in numbers_in(case["sides"]))


def test_an_interrupted_run_leaves_nothing_behind(start_bench, scratch):
    process = start_bench("--device", "cpu", "--seconds", "60", "--rows", "1")
    assert process.stdout.readline().startswith("opencl:")

    process.send_signal(signal.SIGTERM)

    assert finish(process)[0] == 1
    assert not list(scratch.iterdir())


def test_a_device_that_is_not_there_is_named(start_bench):
    status, _, err = finish(start_bench("--device", "opencl:99"))

    assert status == 1
    assert "opencl:99" in err


@pytest.mark.parametrize("arguments", [["--rows", "99"], ["--seconds", "0"]])
def test_wrong_usage_names_the_option(start_bench, arguments):
    status, _, err = finish(start_bench(*arguments))

    assert status == 2
    assert arguments[0] in err
