"""`lull enable` and `lull disable`, with a stand-in for systemctl. scripts/test-in-guest has the real one."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from outcomes import fails, is_refused, succeeds

SYSTEMCTL = f"""#!{sys.executable}
import json, pathlib, sys
folder = pathlib.Path(__file__).parent
print(*sys.argv[1:], file=(folder / "calls").open("a"))
if sys.argv[2] == "show":
    unit = sys.argv[-1] if "." in sys.argv[-1] else sys.argv[-1] + ".service"
    known = json.loads((folder / "units").read_text()).get(unit, {{"LoadState": "not-found"}})
    for name, value in ({{"Id": unit, "LoadState": "loaded"}} | known).items():
        print(name, value, sep="=")
"""


class Machine:
    def __init__(self, installed, folder):
        self.program = installed / "bin/lull"
        self.folder = folder
        self.units = {"miner.service": {}, "lulld.socket": {"Listen": "/run/lulls/socket (Stream)"}}
        self.drop_in = folder / "systemd/user/miner.service.d/zz-lull.conf"
        self.env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "XDG_CONFIG_HOME": str(folder)}
        self.env["XDG_RUNTIME_DIR"] = str(folder)
        (folder / "systemctl").write_text(SYSTEMCTL)
        (folder / "systemctl").chmod(0o755)

    def lull(self, *arguments, wrapper=()):
        (self.folder / "units").write_text(json.dumps(self.units))
        command = [*wrapper, self.program, *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=60)

    def changes(self):
        return [call for call in (self.folder / "calls").read_text().splitlines() if " show " not in call]


@pytest.fixture
def machine(installed, scratch):
    return Machine(installed, scratch)


def test_the_drop_in_sets_what_lull_exec_does_and_disable_leaves_nothing(machine, installed):
    machine.units["miner.service"]["Environment"] = 'A=1 "OCL_ICD_VENDORS=/my drivers"'
    said = succeeds(machine.lull("enable", "--user", "miner", "--group=rigs", "--wait=block"))
    assert "systemctl --user try-restart miner.service" in said
    assert machine.drop_in.read_text().splitlines()[1:] == [
        "[Unit]",
        "Wants=lulld.socket",
        "After=lulld.socket lulld.service",
        "",
        "[Service]",
        'Environment="LULL_SOCKET=/run/lulls/socket"',
        f'Environment="OCL_ICD_VENDORS={installed}/lib/lull/vendors/"'.replace("%", "%%"),
        "UnsetEnvironment=OCL_ICD_FILENAMES",
        'Environment="LULL_OCL_ICD_VENDORS=/my drivers"',
        'Environment="LULL_OCL_ICD_FILENAMES="',
        'Environment="LULL_GROUP=rigs"',
        'Environment="LULL_WAIT=block"',
    ]
    assert machine.changes() == ["--user start -- lulld.socket", "--user daemon-reload"]

    succeeds(machine.lull("disable", "--user", "miner.service"))
    assert not machine.drop_in.parent.exists() and machine.changes()[2:] == ["--user daemon-reload"]
    assert "does not go through lull" in succeeds(machine.lull("disable", "--user", "miner"))


def test_enabling_again_keeps_the_services_own_drivers_and_disabling_its_other_drop_ins(machine):
    machine.units["miner.service"]["Environment"] = (
        "OCL_ICD_VENDORS=/x/lull/vendors/ LULL_OCL_ICD_VENDORS=/own"
    )
    succeeds(machine.lull("enable", "--user", "miner"))
    assert 'Environment="LULL_OCL_ICD_VENDORS=/own"' in machine.drop_in.read_text()
    (other := machine.drop_in.with_name("override.conf")).touch()
    del machine.units["miner.service"]
    succeeds(machine.lull("disable", "--user", "miner"))
    assert list(other.parent.iterdir()) == [other]


def test_option_text_stays_text(machine):
    succeeds(machine.lull("enable", "--user", "miner", "--group", 'é 5%h $X "\\\nExecStart=/bin/false\x1b'))
    last = machine.drop_in.read_text().splitlines()[-1]
    assert last == r'Environment="LULL_GROUP=é 5%%h $X \"\\\nExecStart=/bin/false\u001b"'


def test_units_that_systemd_does_not_know_are_linked(machine, installed):
    machine.units["lulld.socket"]["LoadState"] = "not-found"
    succeeds(machine.lull("enable", "--user", "miner"))
    units = installed / "share/systemd/user"
    assert machine.changes()[0] == f"--user link -- {units}/lulld.socket {units}/lulld.service"


def test_a_device_is_checked_with_the_services_daemon(machine, shared_daemon):
    machine.units["lulld.socket"]["Listen"] = f"{shared_daemon.socket} (Stream)"
    assert "opencl:99" in machine.lull("enable", "--user", "miner", "--device=opencl:99").stderr
    assert not machine.drop_in.exists()
    succeeds(machine.lull("enable", "--user", "miner", "--device=cpu"))


@pytest.mark.parametrize(
    ("arguments", "properties", "cause"),
    [
        (["absent"], {}, "not among your own units"),
        (["min*"], {}, "not the name of a unit"),
        (["../miner"], {}, "not the name of a unit"),
        (["lulld.socket"], {}, "not a service"),
        (["miner"], {"Id": "lulld.service"}, "lull itself"),
        (["miner"], {"LoadState": "masked"}, "masked"),
        (["miner"], {"DynamicUser": "yes"}, "DynamicUser"),
        (["miner"], {"RootDirectory": "/jail"}, "root folder"),
        (["miner", "--wait=soon"], {}, "soon"),
        (["miner", b"--group=\xff"], {}, "UTF-8"),
    ],
)
def test_what_could_not_work_is_refused_and_changes_nothing(machine, arguments, properties, cause):
    machine.units["miner.service"] = properties
    (machine.folder / "calls").touch()
    is_refused(machine.lull("enable", "--user", *arguments), cause)
    assert not machine.drop_in.exists() and not machine.changes()


def test_a_service_that_would_bypass_or_not_reach_lull_is_refused(machine, scratch):
    (variables := scratch / "variables").write_text("A=1\n  OCL_ICD_VENDORS=/own\n")
    machine.units["miner.service"] = {"EnvironmentFiles": f"{variables} (ignore_errors=no)"}
    is_refused(machine.lull("enable", "--user", "miner"), str(variables))
    machine.units["miner.service"] = {"ProtectHome": "yes"}
    machine.units["lulld.socket"]["Listen"] = "/run/user/1000/lull/socket (Stream)"
    is_refused(machine.lull("enable", "--user", "miner"), "ProtectHome=yes keeps miner.service from /")
    assert not machine.drop_in.exists()


def test_a_moved_installation_is_refused(machine, installed, scratch):
    machine.program = shutil.copytree(installed, scratch / "moved", symlinks=True) / "bin/lull"
    fails(machine.lull("enable", "--user", "miner"), 1, "moved")


def test_a_system_service_gets_the_daemon_of_its_user(machine, scratch):
    if os.geteuid():
        return is_refused(machine.lull("enable", "miner"), "sudo")
    (units := scratch / "system").mkdir()
    script = 'mount --bind "$0" /etc/systemd/system && exec "$@"'
    apart = ["unshare", "--mount", "sh", "-c", script, units]
    if subprocess.run([*apart, "true"]).returncode:
        pytest.skip("no mount namespace can stand in for /etc/systemd/system")
    machine.units["lulld@root.socket"] = {"Listen": "/run/lull/root.socket (Stream)"}
    succeeds(machine.lull("enable", "miner", wrapper=apart))
    text = (units / "miner.service.d/zz-lull.conf").read_text()
    assert "Wants=lulld@root.socket\n" in text and "LULL_SOCKET=/run/lull/root.socket" in text

    # pytest's folders are private.
    machine.units["miner.service"] = {"User": "65534"}
    is_refused(machine.lull("enable", "miner", wrapper=apart), "the mode of")
