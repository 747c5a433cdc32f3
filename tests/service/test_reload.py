"""Where the settings come from, and what SIGHUP does with them."""

import json
import signal
import subprocess

import pytest
from outcomes import PATIENCE_SECONDS, eventually, fails, is_refused, succeeds
from service_manager import outcome_of


@pytest.fixture
def lulld(prefix, manager):
    def run(*options):
        command = [prefix / "bin/lulld", *options]
        return subprocess.run(command, env=manager.env, capture_output=True, text=True, timeout=60)

    return run


def reload(manager, text):
    """Returns the status that systemd then shows."""
    manager.settings.write_text(text)
    manager.process.send_signal(signal.SIGHUP)
    manager.hear("RELOADING=1")
    *_, ready, status = manager.hear("STATUS=")
    assert ready == "READY=1"
    return status


def run_a_job(manager):
    (manager.folder / "k.cl").write_text("kernel void k() {}")
    succeeds(manager.lull("run", "k.cl", "--device=cpu", "--over=1"))


def workers(manager):
    return json.loads(succeeds(manager.lull("status", "--json")))["workers"]


def test_the_users_file_is_found_and_a_named_one_must_exist(manager, lulld, scratch):
    assert succeeds(lulld("--check")) == f"{manager.settings} is in order\n"
    manager.env["HOME"] = str(scratch)
    del manager.env["XDG_CONFIG_HOME"]
    (scratch / "config").rename(scratch / ".config")
    assert str(scratch / ".config/lull/lulld.toml") in succeeds(lulld("--check"))
    is_refused(lulld("--config", scratch / "absent"), "absent", "No such file")
    is_refused(lulld("--config", scratch), "Is a directory")
    is_refused(lulld("--config", "/dev/zero"), "larger than")


def test_a_mistake_reaches_the_user_however_the_daemon_is_started(manager, lulld, scratch):
    manager.settings.write_text("\nlog_levle = 'info'")
    place = f"{manager.settings}:2: "
    is_refused(lulld(), place)
    is_refused(lulld("--check"), place)

    client = manager.client("devices")
    while client.poll() is None:
        manager.launch()
        assert manager.process.wait(PATIENCE_SECONDS) == 2
    fails(outcome_of(client), 1, place)
    assert manager.logged(place).startswith("<3>")

    del manager.env["LULL_SOCKET"]
    (runtime := scratch / "runtime").mkdir()
    manager.env["XDG_RUNTIME_DIR"] = str(runtime)
    fails(manager.lull("devices"), 1, place)


def test_a_reload_reaches_the_next_worker(manager, scratch):
    manager.settings.write_text("workers.keep_warm_seconds = 1000")
    manager.start()
    run_a_job(manager)
    assert len(workers(manager)) == 1
    assert reload(manager, f"workers.most_warm = 0\ncache.folder = '{scratch}/new'") == "STATUS=Idle"
    run_a_job(manager)
    assert list(scratch.glob("new/*.program"))
    eventually(lambda: not workers(manager))


def test_a_failed_reload_keeps_all_the_old_settings(manager, scratch):
    manager.settings.write_text(f"cache.folder = '{scratch}/old'")
    manager.start()
    status = reload(manager, f"cache.folder = '{scratch}/new'\nworkers.most_warm = -1")
    assert f"{manager.settings}:2: workers.most_warm" in status
    assert manager.logged("old settings").startswith("<3>")
    run_a_job(manager)
    assert (scratch / "old").exists() and not (scratch / "new").exists()
    assert reload(manager, "") == "STATUS=Idle"


def test_a_reload_can_set_the_idle_exit_but_not_override_an_option(manager):
    manager.start("--log-level=info")
    reload(manager, "idle_exit_seconds = 1\nlog_level = 'error'")
    assert manager.process.wait(PATIENCE_SECONDS) == 0
    assert manager.logged("stopping") == "<6>stopping"
