import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from outcomes import fails, is_refused, succeeds


@pytest.fixture
def variables(lull, daemon):
    """What a grandchild of `lull exec WORD..` finds. Keywords are added to the environment."""

    def run(*words, **given):
        env = {name: value for name, value in daemon.env.items() if not name.startswith("OCL_")}
        listing = succeeds(lull("exec", *words, "--", "sh", "-c", "env -0", env=env | given))
        return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)

    return run


@pytest.mark.parametrize("start", [["--"], [], ["--group=g"], ["--group", "g"], ["--wait", "spin", "--"]])
def test_the_programs_words_are_its_own(lull, start):
    words = ["--help", "--", "-.5", "", "a b", "--group", "status"]
    assert succeeds(lull("exec", *start, "printf", "[%s]", *words)) == "".join(f"[{word}]" for word in words)


def test_input_output_and_exit_status_pass_through(lull):
    result = lull("exec", "--", "sh", "-c", "cat; echo oh >&2; exit 42", input="text")
    assert (result.returncode, result.stdout, result.stderr) == (42, "text", "oh\n")


def test_a_signal_reaches_the_program_and_shows_in_the_status(prefix, daemon):
    command = [prefix / "bin/lull", "exec", "--", "sh", "-c", "echo $$; read line"]
    with subprocess.Popen(command, env=daemon.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(signal.SIGUSR1)
        assert process.wait() == -signal.SIGUSR1


@pytest.mark.parametrize("trap", [":", "trap '' XFSZ PIPE"])
def test_the_program_inherits_the_signals_and_descriptors_that_it_would_directly(prefix, daemon, trap):
    def inherited(*wrapper):
        script = f'{trap}; "$@" grep -E "^Sig(Ign|Blk)" /proc/self/status; "$@" ls /proc/self/fd'
        return subprocess.check_output(["sh", "-c", script, "sh", *wrapper], env=daemon.env)

    assert inherited(prefix / "bin/lull", "exec", "--device", "cpu", "--") == inherited()


def test_options_reach_descendants_and_beat_variables(variables):
    found = variables("--device", "cpu", "--wait", "block", LULL_WAIT="spin", LULL_GROUP="outer")
    assert [found[f"LULL_{name}"] for name in ("DEVICE", "WAIT", "GROUP")] == ["cpu", "block", "outer"]
    assert variables("--group", "", LULL_GROUP="outer")["LULL_GROUP"] == ""


def test_the_loader_finds_only_lull_and_the_users_choice_is_kept(variables):
    found = variables(OCL_ICD_VENDORS="/mine", OCL_ICD_FILENAMES="a.so:b.so")
    vendors = Path(found["OCL_ICD_VENDORS"])
    assert [file.name for file in vendors.glob("*.icd")] == ["lull.icd"]
    assert "OCL_ICD_FILENAMES" not in found
    assert (found["LULL_OCL_ICD_VENDORS"], found["LULL_OCL_ICD_FILENAMES"]) == ("/mine", "a.so:b.so")


@pytest.mark.parametrize("given", [{}, {"OCL_ICD_VENDORS": "/mine", "OCL_ICD_FILENAMES": "a.so"}])
def test_nested_use_changes_nothing(variables, prefix, given):
    assert variables("--", prefix / "bin/lull", "exec", **given) == variables(**given)


def test_a_choice_of_drivers_between_two_levels_is_kept(variables, prefix):
    found = variables(
        "--", "env", "OCL_ICD_VENDORS=/inner", prefix / "bin/lull", "exec", OCL_ICD_VENDORS="/outer"
    )
    assert found["LULL_OCL_ICD_VENDORS"] == "/inner"


def test_mistakes_are_named_before_the_program_starts(lull):
    is_refused(lull("exec"), "program")
    is_refused(lull("exec", "--group", "g", "--"), "program")
    is_refused(lull("exec", "--wait", "nap", "--", "echo"), "nap", "spin")
    is_refused(lull("exec", "--timeout", "5", "--", "echo"), "--timeout", "5s")
    is_refused(lull("exec", "--fast", "--", "echo"), "--fast")
    fails(lull("exec", "--device", "opencl:99", "--", "echo"), 1, "opencl:99")
    assert "--group" in succeeds(lull("exec", "--help"))


def test_a_program_that_cannot_start_has_a_shells_status(lull):
    Path("text").touch()
    fails(lull("exec", "--", "./nothing"), 127, "./nothing")
    fails(lull("exec", "--", "./text"), 126, "./text")


def test_a_moved_installation_offers_its_own_driver(prefix, daemon, tmp_path):
    moved = tmp_path / "a: b"
    shutil.copytree(prefix / "lib", moved / "lib")
    (moved / "bin").mkdir()
    shutil.copy(prefix / "bin/lull", moved / "bin")
    env = daemon.env | {"XDG_RUNTIME_DIR": str(tmp_path), "LD_LIBRARY_PATH": str(prefix / "lib")}
    command = [moved / "bin/lull", "exec", "sh", "-c", 'cat "$OCL_ICD_VENDORS"*']
    named = subprocess.check_output(command, env=env, text=True)
    assert named == f"{moved}/lib/lull/liblull-opencl-icd.so\n"


def test_a_missing_driver_is_an_error_and_not_a_direct_run(prefix):
    Path("bin").mkdir()
    shutil.copy(prefix / "bin/lull", "bin")
    env = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")}
    result = subprocess.run(["bin/lull", "exec", "echo"], env=env, capture_output=True, text=True)
    fails(result, 1, "driver is missing")
