"""`lull set`, `pause`, `resume` and `cancel`, mostly on a program that knows nothing of lull."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from outcomes import PATIENCE_SECONDS, eventually, is_refused, succeeds

SAMPLE = Path(__file__).with_name("rules_1")


def status(lull):
    return json.loads(succeeds(lull("status", "--json")))


@pytest.fixture
def crunch(prefix, daemon, tmp_path):
    """Starts the cruncher below a shell. The process gets `jobs()`, which counts its kernels."""
    with contextlib.ExitStack() as stack:

        def start(*options):
            command = [
                prefix / "bin/lull",
                "exec",
                *options,
                "sh",
                "-c",
                '"$0"; exit $?',
                prefix / "bin/cruncher",
            ]
            process = stack.enter_context(subprocess.Popen(command, env=daemon.env, stdout=subprocess.PIPE))
            stack.callback(daemon.process.terminate)
            os.set_blocking(process.stdout.fileno(), False)
            dots = bytearray()

            def jobs():
                dots.extend(process.stdout.read() or b"")
                return len(dots)

            process.jobs = jobs
            return process

        daemon.env["LULL_RECONNECT"] = "0"
        yield start


def makes_progress(process, jobs=20):
    before = process.jobs()
    eventually(lambda: process.jobs() >= before + jobs)


def stands_still(lull, process):
    status(lull)
    before = process.jobs()
    time.sleep(0.4)
    # One may have been running, and one reported late.
    assert process.jobs() <= before + 2


@pytest.fixture
def restart(prefix, daemon, scratch):
    """Replaces the daemon by one whose saved rules are in scratch."""

    def start():
        daemon.process.terminate()
        daemon.process.wait()
        env = daemon.env | {"XDG_CONFIG_HOME": str(scratch)}
        daemon.process = subprocess.Popen([prefix / "bin/lulld", "--config", "/dev/null"], env=env)
        eventually(daemon.socket.exists)

    (scratch / "lull").mkdir()
    yield start
    daemon.process.terminate()
    daemon.process.wait()


def test_a_background_program_is_limited_and_the_limit_is_adjusted_while_it_runs(lull, crunch):
    """BOINC's issue 1451."""
    program = crunch("--device", "cpu", "--limit", "0.1%")
    makes_progress(program, 1)
    stands_still(lull, program)
    assert "limit=0.1%" in succeeds(lull("status"))

    assert "1 client now" in succeeds(lull("set", f"pid:{program.pid}", "--limit", "80%"))
    makes_progress(program, 100)
    assert {client["limit"] for client in status(lull)["clients"]} == {0.8}


def test_each_kind_of_target_is_paused_resumed_and_cancelled(lull, crunch):
    program = crunch("--device", "cpu", "--group", "night")
    makes_progress(program)
    (client,) = (client for client in status(lull)["clients"] if client["worker_pid"])
    device = status(lull)["workers"][0]["device"]
    for target in (client["id"], f"pid:{client['pid']}", "group:night", f"device:{device}"):
        succeeds(lull("pause", target))
        stands_still(lull, program)
        succeeds(lull("resume", target))
        makes_progress(program)
    assert status(lull)["rules"] == []

    succeeds(lull("pause", "group:night"))
    is_refused(lull("resume", client["id"]), "lull resume group:night")
    stands_still(lull, program)
    succeeds(lull("cancel", client["id"]))
    assert program.wait(PATIENCE_SECONDS) == 1


def test_a_paused_program_wakes_nobody_often(lull, crunch):
    succeeds(lull("pause", "group:night"))
    crunch("--device", "cpu", "--group", "night")
    eventually(lambda: any(client["worker_pid"] for client in status(lull)["clients"]))
    now = status(lull)
    pids = {now["pid"], now["workers"][0]["pid"], *(client["pid"] for client in now["clients"])}

    def activity():
        threads = [thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir()]
        figures = [(thread / "schedstat").read_text().split() for thread in threads]
        return sum(int(each[0]) for each in figures), sum(int(each[2]) for each in figures)

    def is_quiet():
        before = activity()
        time.sleep(0.5)
        nanoseconds, wake_ups = (after - former for former, after in zip(before, activity(), strict=True))
        return nanoseconds < 5e6 and wake_ups < 30

    eventually(is_quiet)


def test_a_rule_for_a_process_ends_with_it(lull):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        succeeds(lull("pause", f"pid:{process.pid}"))
        assert [rule["paused"] for rule in status(lull)["rules"]] == [True]
    eventually(lambda: not status(lull)["rules"])
    is_refused(lull("pause", f"pid:{process.pid}"), "No such process")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["set", "group:g"], "nothing to set"),
        (["set", "group:g", "--limit", "30"], "such as 30%"),
        (["set", "group:g", "--limit", "nan%"], "such as 30%"),
        (["set", "group:g", "--priority", "top"], "low, normal or high"),
        (["set", "group:g", "--delay", "25h"], "at most 24h"),
        (["set", "device:cuda:99", "--limit", "5%"], "no device"),
        (["set", "pid:1", "--limit", "5%", "--save"], "can be saved"),
        (["set", "group:a\nb", "--limit", "5%", "--save"], "cannot be saved"),
        (["set", "device:cpu", "--max-temp", "75"], "temperature sensor"),
        (["exec", "--device", "cpu", "--max-temp", "75", "true"], "temperature sensor"),
        (["exec", "--limit", "0%", "true"], "such as 30%"),
        (["pause", "group:"], "not a target"),
        (["cancel", "99999"], "no client 99999"),
    ],
)
@pytest.mark.shared_daemon
def test_a_mistake_is_refused_and_changes_nothing(lull, words, complaint):
    is_refused(lull(*words), complaint)
    assert status(lull)["rules"] == []


def test_only_saved_rules_outlast_a_restart(lull, restart):
    restart()
    succeeds(lull("set", "unit:boinc-client", "--limit", "30%", "--save"))
    succeeds(lull("set", "group:dropped", "--limit", "30%", "--save"))
    succeeds(lull("set", "group:dropped", "--reset", "--save"))
    succeeds(lull("set", "group:fleeting", "--priority", "low"))
    restart()
    (rule,) = status(lull)["rules"]
    assert (rule["target"], rule["limit"], rule["saved"]) == ("unit:boinc-client.service", 0.3, True)


@pytest.mark.parametrize("from_windows", [False, True])
def test_the_first_format_is_read_and_written(lull, restart, scratch, from_windows):
    text = SAMPLE.read_bytes()
    (scratch / "lull/rules").write_bytes(
        b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").strip() if from_windows else text
    )
    restart()
    device, group, unit = status(lull)["rules"]
    assert (device["max_temp"], unit["limit"]) == (80, 0.3)
    assert (group["target"], group["priority"], group["delay_seconds"]) == (
        "group:night shift for two",
        "low",
        0.0015,
    )
    succeeds(lull("set", "unit:boinc-client", "--save"))
    assert (scratch / "lull/rules").read_bytes() == text


def test_rules_that_cannot_be_read_are_reported_and_kept(lull, restart, scratch):
    (scratch / "lull/rules").write_text("lull rules 2\n")
    restart()
    assert any("rules:1" in problem for problem in status(lull)["problems"])
    is_refused(lull("set", "group:g", "--limit", "5%", "--save"), "newer lull")
    assert (scratch / "lull/rules").read_text() == "lull rules 2\n"


def test_saving_loses_no_edit_and_keeps_a_link(lull, restart, scratch):
    restart()
    kept = scratch / "dotfile"
    kept.write_text("lull rules 1\nlimit=30% for group:g\n")
    (scratch / "lull/rules").symlink_to(kept)
    is_refused(lull("set", "group:g", "--priority", "low", "--save"), "has changed")
    restart()
    succeeds(lull("set", "group:g", "--priority", "low", "--save"))
    assert kept.read_text() == "lull rules 1\npriority=low limit=30% for group:g\n"


@pytest.mark.daemon_with("--idle-exit=2")
def test_a_pause_keeps_an_idle_daemon_from_exiting(lull, daemon):
    succeeds(lull("pause", "group:g"))
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.process.wait(2.5)
    succeeds(lull("resume", "group:g"))
    assert daemon.process.wait(PATIENCE_SECONDS) == 0


def test_a_hot_card_gets_no_kernels_until_it_has_cooled(prefix, daemon, lull, crunch, restart, scratch):
    (scratch / "libnvidia-ml.so.1").symlink_to(prefix / "lib/libmock_nvml.so")
    (celsius := scratch / "celsius").write_text("60")
    plain = daemon.env
    daemon.env = plain | {
        "LD_LIBRARY_PATH": str(scratch),
        "OPENCL_LAYERS": str(prefix / "lib/libgpu_disguise.so"),
        "DISGUISE_WITH_UUID": "1",
        "MOCK_TEMPERATURE": str(celsius),
        "CUDA_VISIBLE_DEVICES": "",
    }
    restart()
    daemon.env = {name: value for name, value in plain.items() if name != "LD_LIBRARY_PATH"}

    program = crunch("--max-temp", "75")
    makes_progress(program)
    celsius.write_text("75")
    eventually(lambda: "(too hot)" in succeeds(lull("status")))
    stands_still(lull, program)
    celsius.write_text("73")
    makes_progress(program)
