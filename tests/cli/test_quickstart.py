import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from outcomes import is_refused, succeeds


def quickstart(prefix, file):
    script = Path(__file__).parents[2] / "scripts/quickstart"
    env = os.environ | {"LULL_PREFIX": str(prefix)}
    return subprocess.run([script, file], env=env, capture_output=True, text=True)


@pytest.mark.parametrize(("name", "size"), [("empty", 0), ("a: b.png", 1_000_003)])
def test_quickstart_counts_the_bytes_of_any_file(prefix, name, size):
    Path(name).write_bytes(np.random.default_rng(3).bytes(size))
    output = succeeds(quickstart(prefix, name))
    assert f"{size:,} bytes" in output and "correct" in output


def test_quickstart_refuses_a_missing_file(prefix):
    is_refused(quickstart(prefix, "missing"), "missing")
