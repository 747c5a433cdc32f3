import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from outcomes import succeeds


def run(*command, **options):
    return succeeds(subprocess.run(command, capture_output=True, text=True, **options))


def test_a_moved_installation_builds_and_serves_a_users_program(prefix, tmp_path):
    if not (prefix / "cmake_install.cmake").exists():
        pytest.skip("LULL_PREFIX is not a build folder")
    settings = dict(re.findall(r"^(\w+):\w+=(.*)$", (prefix / "CMakeCache.txt").read_text(), re.MULTILINE))
    sanitizers = settings["LULL_SANITIZE"] and f"-fsanitize={settings['LULL_SANITIZE']}"

    run("cmake", "--install", prefix, "--prefix", tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    run(
        *("cmake", "-S", Path(__file__).parent / "consumer", "-B", tmp_path / "build"),
        f"-G{settings['CMAKE_GENERATOR']}",
        f"-DCMAKE_CXX_COMPILER={settings['CMAKE_CXX_COMPILER']}",
        f"-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror {sanitizers}",
        f"-DCMAKE_PREFIX_PATH={moved}",
    )
    run("cmake", "--build", tmp_path / "build")

    with tempfile.TemporaryDirectory(prefix="lull-test-") as runtime:
        env = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
        env |= {"XDG_RUNTIME_DIR": runtime, "XDG_CACHE_HOME": runtime}
        try:
            assert (
                run(tmp_path / "build/consumer", moved / "share/lull/kernels/saxpy.cl", env=env)
                == "12 24 36\n"
            )
            daemon = json.loads(run(moved / "bin/lull", "status", "--json", env=env))["pid"]
            assert Path(f"/proc/{daemon}/exe").resolve() == (moved / "bin/lulld").resolve()
        finally:
            run(moved / "bin/lull", "stop", env=env)

    assert (moved / "share/lull/lull.proto").exists()
    for header in (moved / "include/lull").iterdir():
        assert not re.search(r'#include ("|<(boost|google|fmt|spdlog|cuda|CL))', header.read_text()), header
