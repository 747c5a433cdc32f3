import contextlib
import subprocess

import pytest
from service_manager import ServiceManager


@pytest.fixture
def manager(prefix, scratch):
    with contextlib.closing(ServiceManager(prefix, scratch)) as started:
        yield started


@pytest.fixture(scope="session")
def installed(prefix, tmp_path_factory):
    """An installation whose path a unit file must quote."""
    if not (prefix / "cmake_install.cmake").exists():
        pytest.skip("LULL_PREFIX is not a build folder")
    folder = tmp_path_factory.mktemp("installed") / "100% lull"
    subprocess.run(["cmake", "--install", prefix, "--prefix", folder], check=True, capture_output=True)
    return folder
