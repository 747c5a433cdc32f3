import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from outcomes import fails, is_refused, succeeds

pytestmark = pytest.mark.private_daemon


def test_version_and_help_are_printed(lull):
    assert re.fullmatch(r"lull \d+\.\d+\.\d+\n", succeeds(lull("--version")))
    assert "inout:FILE:RESULT" in succeeds(lull("run", "--help"))


def test_a_missing_or_unknown_verb_is_wrong_usage(lull):
    is_refused(lull(), "--help")
    is_refused(lull("dance"), "dance")


def test_devices_lists_the_cpu(lull):
    devices = json.loads(succeeds(lull("devices", "--json")))["devices"]
    cpu = next(device for device in devices if device["kind"] == "cpu")
    assert cpu["state"] == "ready" and cpu["memory_bytes"] > 0
    assert re.search(f"{cpu['id']} +cpu .*{re.escape(cpu['name'])}", succeeds(lull("devices")))


def test_a_new_daemons_status_prints_its_zeros(lull, daemon):
    status = json.loads(succeeds(lull("status", "--json")))
    assert (status["pid"], status["socket"]) == (daemon.process.pid, str(daemon.socket))
    assert (status["workers"], status["clients"]) == ([], [])
    totals = ["jobs_completed", "jobs_failed", "launches", "fused_jobs", "chained_jobs", "worker_restarts"]
    assert status["totals"] == dict.fromkeys(totals, 0)


def test_status_counts_the_jobs_and_shows_the_warm_worker(lull):
    Path("k.cl").write_text("kernel void k() {}")
    report = json.loads(succeeds(lull("run", "k.cl", "--over", 1, "--repeat", 3, "--json")))
    status = json.loads(succeeds(lull("status", "--json")))
    assert status["totals"]["jobs_completed"] == 3
    (worker,) = status["workers"]
    assert worker["device"] == report["device"]["id"]
    assert re.search(f"{worker['pid']} +{worker['device']}", succeeds(lull("status")))


def test_a_clients_name_stays_text_in_status(lull, prefix, daemon):
    source = Path("\x1b[2J\udcff.cl")
    source.write_text("kernel void k(global const uchar* x) {}")
    command = [prefix / "bin/lull", "run", source, "--over", "1", "in:/dev/stdin"]
    with subprocess.Popen(command, env=daemon.env, stdin=subprocess.PIPE) as client:
        # More than a pipe holds, so this returns only when the client has connected and is reading.
        client.stdin.write(bytes(1 << 20))
        as_json, as_text = succeeds(lull("status", "--json")), succeeds(lull("status"))
    (listed,) = json.loads(as_json)["clients"]
    assert listed["pid"] == client.pid and "[2J" in listed["name"]
    assert r"\x1b[2J" in as_text and "\x1b" not in as_text + as_json


def test_stop_ends_the_daemon_and_is_harmless_without_one(lull, daemon):
    assert "stopped" in succeeds(lull("stop"))
    assert daemon.process.wait(60) == 0
    assert "no daemon" in succeeds(lull("stop"))
    fails(lull("status"), 1, "no daemon")
    fails(lull("run", "k.cl", "--over", 1), 1, "no daemon")


def test_bench_hands_everything_to_the_program_beside_it(prefix):
    Path("bin").mkdir()
    Path("lib").symlink_to(prefix / "lib")
    shutil.copy(prefix / "bin/lull", "bin")

    def bench(*arguments):
        return subprocess.run(["bin/lull", "bench", *arguments], capture_output=True, text=True)

    fails(bench(), 1, "lull-bench")
    Path("bin/lull-bench").write_text('#!/bin/sh\nprintf "[%s]" "$@"; exit 7\n')
    Path("bin/lull-bench").chmod(0o755)
    result = bench("--help", "a b", "--json")
    assert (result.returncode, result.stdout) == (7, "[--help][a b][--json]")
