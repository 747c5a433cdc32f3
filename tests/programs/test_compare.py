"""The quick part of scripts/compare-opencl, and the script's own verdicts."""

import os
import re
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/compare-opencl"


@pytest.fixture
def compare(prefix, tmp_path):
    def run(*arguments, lull=prefix):
        env = os.environ | {"LULL_PREFIX": str(lull)}
        command = [SCRIPT, "--folder", tmp_path / "results", *arguments]
        return subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return run


@pytest.fixture
def spoiled(prefix, tmp_path):
    """An installation whose `lull exec` is a line of shell."""

    def make(line):
        lull = tmp_path / "spoiled/bin/lull"
        lull.parent.mkdir(parents=True)
        lull.with_name("lulld").symlink_to(prefix / "bin/lulld")
        lull.write_text(f'#!/bin/sh\n[ "$1" = exec ] || exec "{prefix}/bin/lull" "$@"\nshift 2\n{line}\n')
        lull.chmod(0o755)
        return lull.parents[1]

    return make


def test_unmodified_programs_do_through_lull_what_they_do_directly(compare):
    result = compare("--quick")

    assert result.returncode == 0, result.stdout
    same = dict(re.findall(r"^ *(\w+) +\d+ of \d+ .* (\d+) +\d+ +0$", result.stdout, re.MULTILINE))
    assert same.keys() == {"clinfo", "clpeak", "pyopencl", "clblast"}, result.stdout
    assert "0" not in same.values()
    assert int(re.search(r"lull completed (\d+) jobs", result.stdout)[1]) > 0


@pytest.mark.parametrize(
    ("line", "status", "told"),
    [
        ('"$@" | sed s/FULL_PROFILE/HALF/', 1, "'FULL_PROFILE' directly, 'HALF' through lull"),
        ('"$@" | grep -v ADDRESS_BITS', 1, "absent through lull"),
        ('"$@"; kill -SEGV $$', 1, "exit: passed directly, failed through lull"),
        ('"$@" | grep -v _SVM_', 0, "shared virtual memory"),
    ],
    ids=["value", "absence", "crash", "hidden"],
)
def test_a_difference_fails_the_run_unless_a_hidden_feature_explains_it(compare, spoiled, line, status, told):
    result = compare("clinfo", "--filter", "properties", lull=spoiled(line))

    assert result.returncode == status, result.stdout
    assert told in result.stdout


def test_a_rerun_keeps_direct_results_and_ends_a_case_that_hangs(compare, spoiled, tmp_path):
    assert compare("clinfo", "--filter", "properties", "--direct-only").returncode == 0
    output = tmp_path / "results/direct/clinfo/properties.out"
    output.unlink()

    result = compare("clinfo", "--filter", "properties", "--timeout", "1", lull=spoiled("sleep 1000"))

    assert result.returncode == 1 and "timed out through lull" in result.stdout
    assert not output.exists()


def test_a_filter_that_matches_nothing_is_no_success(compare):
    result = compare("clinfo", "--filter", "nothing")

    assert result.returncode == 1 and "no case" in result.stdout
