"""Where clients look for their daemon. Each test has a /tmp, /run and /dev/shm of its own."""

import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from outcomes import PATIENCE_SECONDS, fails, succeeds

# The build and the test's files may lie under /tmp, so they are kept in sight as /run/prefix and /run/work.
ROOM = """set -e
exec 3<"$1" 4<"$2"
for each in /run /tmp /dev/shm; do mount -t tmpfs none $each; done
mkdir /run/prefix /run/work
mount --no-canonicalize --rbind /proc/self/fd/3 /run/prefix
mount --no-canonicalize --rbind /proc/self/fd/4 /run/work
echo ready
read -r _ || true
"""


class Room:
    """Namespaces in which this user is root. All that runs there ends with it."""

    def __init__(self, prefix, work):
        namespaces = "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.holder = subprocess.Popen(
            ["unshare", *namespaces, "sh", "-c", ROOM, "sh", prefix, work], **pipes
        )
        if self.holder.stdout.readline() != b"ready\n":
            pytest.skip(f"no namespaces here: {self.holder.communicate()[1].decode()}")
        self.env = {"PATH": f"/run/prefix/bin:{os.defpath}:/usr/sbin", "HOME": "/run/work"}

    def run(self, command, **variables):
        entry = [f"--{option}=/proc/{self.holder.pid}/ns/{name}" for option, name in ENTRIES.items()]
        words = ["nsenter", *entry, "--preserve-credentials", "sh", "-ec", f"cd /run/work; {command}"]
        options = {"capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
        return subprocess.run(words, env=self.env | variables, **options)

    def daemon_of(self, **variables):
        """Runs a job, and returns the status of the daemon that took it."""
        return json.loads(succeeds(self.run(f"{JOB} >&2; lull status --json", **variables)))


ENTRIES = {"user": "user", "mount": "mnt", "pid": "pid_for_children"}
JOB = "lull run k.cl --over=1 --device=cpu --group=g"


@pytest.fixture
def room(prefix, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k() {}")
    made = Room(prefix, tmp_path)
    yield made
    made.holder.communicate()


@pytest.mark.parametrize("runtime", [None, "", "relative", "/run/user/absent", "/run/" + "long" * 25])
def test_the_daemon_is_found_without_a_usable_runtime_folder(room, runtime):
    succeeds(room.run("mkdir /run/" + "long" * 25))
    first = room.daemon_of(**{} if runtime is None else {"XDG_RUNTIME_DIR": runtime})
    assert (first["socket"], first["pid"]) == ("/tmp/lull-0/socket", room.daemon_of()["pid"])
    assert succeeds(room.run("stat -c %a /tmp/lull-0 /tmp/lull-0/socket")).split() == ["700", "600"]


def test_a_cron_job_finds_the_daemon_of_its_users_login(room):
    succeeds(room.run("mkdir -p /run/user/0"))
    assert room.daemon_of(XDG_RUNTIME_DIR="/run/user/0")["pid"] == room.daemon_of()["pid"]


@pytest.mark.parametrize("before", ["true", "mkdir -m 700 /tmp/lull-0"])
def test_jobs_run_with_a_read_only_tmp(room, before):
    succeeds(room.run(f"{before}; mount -o remount,bind,ro /tmp"))
    assert room.daemon_of()["socket"] == "/dev/shm/lull-0/socket"


@pytest.mark.parametrize(
    ("trap", "flaw"),
    [
        ("mkdir -m 755 /tmp/lull-0", "open to other users"),
        ("mkdir -m 700 /tmp/bait; ln -s bait /tmp/lull-0", "a link or a file"),
        ("chmod 0777 /tmp; chmod -t /tmp", "another user could replace it"),
    ],
)
def test_a_folder_that_others_could_reach_is_passed_over(room, trap, flaw):
    succeeds(room.run(trap))
    assert room.daemon_of()["socket"] == "/dev/shm/lull-0/socket"
    assert succeeds(room.run("find /tmp -mindepth 2")) == ""
    succeeds(room.run("mount -t tmpfs -o ro none /dev/shm"))
    fails(room.run(JOB), 1, "set XDG_RUNTIME_DIR", "/tmp/lull-0: ", flaw, "/dev/shm/lull-0: Read-only")


def test_another_users_folder_is_passed_over(room, tmp_path):
    (tmp_path / "lull").mkdir(0o700)
    try:
        os.chown(tmp_path / "lull", 60002, -1)
    except OSError as error:
        pytest.skip(f"there is no other user here: {error}")
    succeeds(room.run("for each in /tmp /dev/shm; do mount -t tmpfs -o ro none $each; done"))
    fails(room.run(JOB, XDG_RUNTIME_DIR="/run/work"), 1, "/run/work/lull: it belongs to another user")


def test_a_socket_that_a_killed_daemon_left_is_taken_over_by_fifty_clients_at_once(room):
    former = room.daemon_of()
    succeeds(room.run(f"kill -KILL {former['pid']}; test -S {former['socket']}"))
    with ThreadPoolExecutor(50) as pool:
        for result in pool.map(room.run, [JOB] * 50):
            succeeds(result)
    now = room.daemon_of()
    assert now["pid"] != former["pid"] and now["totals"]["jobs_completed"] == 51


def test_clients_find_the_system_service_of_their_user_while_it_runs(room):
    service = "/run/lull/root.socket"
    succeeds(room.run(f"mkdir /run/lull; lulld --on-demand --socket {service}"))
    found = room.daemon_of(XDG_RUNTIME_DIR="/run/user/0")
    assert found["socket"] == service != room.daemon_of(SLURM_JOB_ID="17")["socket"]
    succeeds(room.run(f"kill -KILL {found['pid']}"))
    assert room.daemon_of()["socket"] == "/tmp/lull-0/socket"


@pytest.mark.parametrize("has_pocl_been_used", [False, True])
def test_jobs_run_with_a_read_only_cache_folder(room, has_pocl_been_used):
    """BOINC 4948."""
    if has_pocl_been_used:
        succeeds(room.run("mkdir -p .cache/pocl/kcache .cache/lull"))
    succeeds(room.run("mount -o remount,bind,ro /run/work"))
    assert room.daemon_of()["totals"]["jobs_completed"] == 1


def test_with_nowhere_to_keep_programs_the_error_names_the_folder(room):
    """BOINC 4948."""
    succeeds(room.run("mount -o remount,bind,ro /run/work; mount -o remount,bind,noexec /tmp"))
    fails(room.run(JOB), 1, "/run/work/.cache/pocl/kcache", "XDG_CACHE_HOME")


def test_each_batch_job_and_step_has_a_daemon_of_its_own(room):
    slurm = {"XDG_RUNTIME_DIR": "/run/user/0", "SLURM_JOB_ID": "17"}
    places = [{}, slurm, slurm | {"SLURM_STEP_ID": "0"}, slurm | {"SLURM_JOB_ID": "../18 x"}]
    daemons = [room.daemon_of(**variables) for variables in places]
    assert len({each["pid"] for each in daemons}) == len(places)
    assert {Path(each["socket"]).parents[1] for each in daemons[1:]} == {Path("/tmp/lull-0")}
    assert room.daemon_of(**slurm)["pid"] == daemons[1]["pid"]


def test_tasks_that_are_confined_to_other_cards_share_no_daemon(room):
    def socket_with(card):
        keep = "mkdir -p /run/dev; mount --rbind /dev /run/dev; mount -t tmpfs none /dev"
        command = f"{keep}; ln -s /run/dev/null /dev; touch /dev/{card}; lull devices >&2; lull status --json"
        told = succeeds(room.run(f"unshare --mount sh -ec {shlex.quote(command)}", SLURM_JOB_ID="17"))
        return json.loads(told)["socket"]

    assert socket_with("nvidia0") == socket_with("nvidia0") != socket_with("nvidia1")
