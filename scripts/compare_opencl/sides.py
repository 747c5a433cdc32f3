"""The two ways to run a case, and the results that each has kept."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .model import EXIT, Case, Program, Result, Results, Status, passed_if

Environment = dict[str, str]


def pocl_environment(folder: Path) -> Environment:
    """Both sides share their caches, as they do for a user who tries a program both ways."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("LULL_", "OCL_ICD_"))}
    vendors = folder / "vendors"
    vendors.mkdir(parents=True, exist_ok=True)
    (vendors / "pocl.icd").write_text(Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    return kept | {
        "OCL_ICD_VENDORS": f"{vendors}/",
        "XDG_CACHE_HOME": str(folder / "cache"),
        "XDG_DATA_HOME": str(folder / "data"),
    }


@dataclass(frozen=True)
class Side:
    name: str
    folder: Path
    environment: Environment
    wrapper: Sequence[str | Path] = ()

    def file(self, program: Program, case: Case, extension: str) -> Path:
        stem = urllib.parse.quote(case.name, safe="@ ").replace(" ", "_")
        return self.folder / self.name / program.name / f"{stem}.{extension}"

    def kept(self, program: Program, case: Case) -> Results | None:
        file = self.file(program, case, "json")
        if not file.exists():
            return None
        tests = json.loads(file.read_text())
        return {name: Result(Status(status), value) for name, (status, value) in tests.items()}

    def run(self, program: Program, case: Case, seconds: float) -> Results:
        out, err, record = (self.file(program, case, extension) for extension in ("out", "err", "json"))
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(
                [*self.wrapper, *case.command],
                cwd=work_folder(self.folder, program),
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                process_group=0,
            )
        ending = wait_or_kill(process, seconds)
        tests = case.read(out.read_text(errors="replace"))
        # ffmpeg, for one, can fail with status 0.
        is_mute = not tests and ending.status == Status.PASSED
        results = {EXIT: Result(Status.FAILED) if is_mute else ending} | tests
        draft = record.with_suffix(".draft")
        draft.write_text(json.dumps({name: [one.status, one.value] for name, one in results.items()}))
        draft.replace(record)
        return results


def work_folder(folder: Path, program: Program) -> Path:
    work = folder / "work" / program.name
    work.mkdir(parents=True, exist_ok=True)
    return work


def wait_or_kill(leader: subprocess.Popen[bytes], seconds: float) -> Result:
    try:
        return passed_if(leader.wait(seconds) == 0)
    except subprocess.TimeoutExpired:
        return Result(Status.TIMED_OUT)
    finally:
        if leader.returncode is None:
            os.killpg(leader.pid, signal.SIGKILL)
            leader.wait()


@contextlib.contextmanager
def private_daemon(prefix: Path, folder: Path, environment: Environment) -> Iterator[Environment]:
    """Yields the environment of its clients."""
    # `folder` can be too long for a socket's address.
    with tempfile.TemporaryDirectory(prefix="lull-compare-") as home, (folder / "lulld.log").open("w") as log:
        socket = Path(home, "socket")
        command = [str(prefix / "bin/lulld"), "--socket", str(socket)]
        daemon = subprocess.Popen(command, env=environment, stdout=log, stderr=log, process_group=0)
        try:
            while not socket.exists():
                if daemon.poll() is not None:
                    raise SystemExit(f"compare-opencl: lulld did not start; see {log.name}")
                time.sleep(0.01)
            yield environment | {"LULL_SOCKET": str(socket)}
        finally:
            daemon.terminate()
            wait_or_kill(daemon, 60)


def jobs_completed(prefix: Path, environment: Environment) -> int:
    status = subprocess.check_output([prefix / "bin/lull", "status", "--json"], env=environment)
    return int(json.loads(status)["totals"]["jobs_completed"])
