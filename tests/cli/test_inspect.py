"""`lull inspect`, and what `lull run` and `lull exec` do about units and work-group sizes."""

import json
from pathlib import Path

import pytest
from outcomes import is_refused, succeeds

PLAIN = "kernel void k(global float* a) { a[get_global_id(0)] = sin(a[get_global_id(0)] + 1); }"


@pytest.fixture
def inspect(lull, language):
    def kernels(file, *options):
        device = "cpu" if language == "cl" else "cuda"
        return json.loads(succeeds(lull("inspect", file, "--json", "--device", device, *options)))["kernels"]

    return kernels


def test_the_samples_are_described(inspect, samples, language):
    (saxpy,) = inspect(samples / f"saxpy.{language}", "-DLULL_TUNE")
    (blur,) = inspect(samples / f"blur.{language}", "-D", "LULL_TUNE")
    (matmul,) = inspect(samples / f"matmul.{language}", "-DLULL_TUNE")

    assert [each["name"] for each in saxpy["parameters"]] == ["a", "x", "y", "n"]
    assert (saxpy["shared_bytes"], saxpy["why_not_tuned"], blur["why_not_tuned"]) == (0, None, None)
    assert matmul["shared_bytes"] > 1000
    assert not matmul["can_be_tuned"]
    if language == "cu":
        assert (saxpy["spill_bytes"], saxpy["occupancy"], saxpy["suggested_block"]) == (0, 1, 256)
        assert saxpy["can_be_fused"]
        assert 0 < saxpy["registers"] < matmul["registers"]
    else:
        assert (saxpy["registers"], saxpy["occupancy"], saxpy["suggested_block"]) == (None, None, 1024)
        assert saxpy["why_not_fused"] == "only CUDA kernels are fused"


def test_spills_and_the_reason_against_fusion_are_told(lull, cuda):
    Path("k.cu").write_text("""
        __global__ void __launch_bounds__(1024) k(float* a, int n) {
          float kept[100];
          _Pragma("unroll") for (int i = 0; i < 100; ++i) kept[i] = a[i];
          for (int turn = 0; turn < n; ++turn)
            _Pragma("unroll") for (int i = 0; i < 100; ++i) kept[i] *= kept[(i + 37) % 100];
          _Pragma("unroll") for (int i = 0; i < 100; ++i) a[i] = kept[i];
          printf("done");
        }""")
    (kernel,) = json.loads(succeeds(lull("inspect", "k.cu", "--json", "--device", cuda["id"])))["kernels"]
    assert kernel["local_bytes"] > 0
    assert kernel["spill_bytes"] > 0
    assert kernel["can_be_fused"] == (kernel["why_not_fused"] is None)


def test_text_shows_a_dash_for_the_unknown_and_options_reach_the_compiler(lull):
    Path("inc").mkdir()
    Path("inc/more.h").write_text(
        "__attribute__((reqd_work_group_size(N, 2, 1))) kernel void fixed(global int* a, int n) { *a = n; }"
    )
    Path("k.cl").write_text(f'#include "more.h"\n{PLAIN}')
    options = ["k.cl", "--device", "cpu", "-DN=12", "-I", "inc"]

    assert succeeds(lull("inspect", *options)).count("can be fused") == 2
    text = succeeds(lull("inspect", *options, "--kernel", "fixed"))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert {"registers -", "occupancy -", "work-group size 24"} <= set(lines)
    assert lines[2].startswith("fixed(")
    is_refused(lull("inspect", *options, "--kernel", "other"), "other", "fixed")
    is_refused(lull("inspect", "missing.cl"), "missing.cl")


def run_plain(lull, items, *options):
    Path("k.cl").write_text(PLAIN)
    return lull("run", "k.cl", "--device", "cpu", "--over", items, *options, f"out:a.bin:{items}")


def test_a_prime_count_of_items_gets_a_warning(lull):
    assert "10007 work-items fit only in work-groups of 1" in run_plain(lull, 10007).stderr
    assert run_plain(lull, 10048).stderr == ""


@pytest.mark.private_daemon
def test_other_sizes_are_tried_and_give_the_same_bytes(lull, daemon):
    def sizes_compiled():
        return {path.name.split("-")[0] for path in Path(daemon.env["XDG_CACHE_HOME"]).rglob("k/*-1-1*")} - {
            "0"
        }

    def result_of(*options):
        succeeds(run_plain(lull, 1 << 20, *options))
        return Path("a.bin").read_bytes()

    repeat = 32
    while len(sizes_compiled()) < 2:
        repeat *= 2
        assert repeat < 10000, "no second size was tried"
        automatic = result_of("--repeat", repeat, "-DLULL_TUNE")
    before = sizes_compiled()
    assert result_of("--repeat", repeat, "-DLULL_TUNE", "--block", 128) == automatic
    assert sizes_compiled() == before | {"128"}


def test_units_narrow_the_device_and_wrong_counts_are_refused(lull, daemon):
    assert json.loads(succeeds(run_plain(lull, 64, "--units", 1, "--json")))["device"]["compute_units"] == 1
    is_refused(run_plain(lull, 64, "--units", 100000), "units to share out, not 100000")
    for wrong in ["half", "-1", "1.5", "4294967296"]:
        is_refused(run_plain(lull, 64, f"--units={wrong}"), "--units takes a count", wrong)
        is_refused(lull("exec", f"--units={wrong}", "true"), "--units takes a count")
    is_refused(lull("devices", env=daemon.env | {"LULL_UNITS": "all"}), "LULL_UNITS takes a count")


def test_a_device_that_cannot_be_split_says_so(lull, daemon):
    Path("k.cl").write_text(PLAIN)
    env = daemon.env | {"POCL_DEVICES": "basic"}
    result = lull("run", "k.cl", "--device", "cpu", "--over", 1, "--units", 1, "out:a.bin:1", env=env)
    is_refused(result, "cannot be split")
