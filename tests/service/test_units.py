"""The installed unit files, as systemd's own checker reads them."""

import os
import shutil
import subprocess

import pytest
from outcomes import succeeds

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")

KINDS = {"user": ("share/systemd/user", "lulld"), "system": ("lib/systemd/system", "lulld@boinc")}


@pytest.fixture
def analyze(installed, scratch):
    def run(kind, *words):
        folder, name = KINDS[kind]
        env = os.environ | {"XDG_RUNTIME_DIR": str(scratch), "SYSTEMD_UNIT_PATH": f"{installed / folder}:"}
        command = ["systemd-analyze", f"--{kind}", *(word.format(name) for word in words)]
        return subprocess.run(command, env=env, cwd=installed / folder, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_systemd_finds_no_fault(analyze, kind):
    result = analyze(kind, "verify", "{}.socket", "{}.service")
    # Most mistakes are only warnings.
    assert result.returncode == 0 and "lull" not in result.stderr + result.stdout, result.stderr


def test_the_template_is_well_confined(analyze):
    succeeds(analyze("system", "security", "--offline=true", "--threshold=25", "{}.service"))


@pytest.mark.parametrize("unit", ["share/systemd/user/lulld.service", "lib/systemd/system/lulld@.service"])
def test_nothing_hides_the_gpu_or_the_clients_headers(installed, unit):
    lines = (installed / unit).read_text().splitlines()
    hiding = "PrivateDevices", "ProtectClock", "ProcSubset", "DevicePolicy", "MemoryDenyWrite", "PrivateTmp"
    assert not [line for line in lines if line.startswith((*hiding, "ProtectHome=yes"))]


def test_a_staged_installation_names_the_final_place(prefix, installed, tmp_path):
    command = ["cmake", "--install", prefix / "systemd", "--prefix", "/opt/lull"]
    succeeds(subprocess.run(command, env=os.environ | {"DESTDIR": str(tmp_path)}, capture_output=True))
    unit = tmp_path / "opt/lull/lib/systemd/system/lulld@.service"
    assert 'ExecStart="/opt/lull/bin/lulld"' in unit.read_text().splitlines()
