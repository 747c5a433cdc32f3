"""Counts a file's bytes through a private daemon, and checks the counts with NumPy."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

MIB = 1 << 20
LARGEST_DEFAULT_FILE = 256 * MIB
WORK_ITEMS = 1024 * 256
START_SECONDS = 120


@dataclass
class Daemon:
    prefix: Path
    pid: int
    env: dict[str, str]

    def ask(self, *arguments: str | Path) -> Any:
        """Runs `lull`, and returns its JSON. If it fails, it has said why."""
        command = [self.prefix / "bin/lull", *arguments, "--json"]
        result = subprocess.run(command, env=self.env, stdout=subprocess.PIPE, check=False)
        if result.returncode:
            sys.exit(f"quickstart: `lull {arguments[0]}` failed")
        return json.loads(result.stdout)

    def cpu_seconds(self) -> float:
        """The CPU used so far by the daemon and its workers, those that have ended too."""
        workers = [worker["pid"] for worker in self.ask("status")["workers"]]
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        ended_workers = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        return ended_workers + sum(map(cpu_seconds_of, [self.pid, *workers]))


def cpu_seconds_of_clients() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds_of(pid: int) -> float:
    # The clock that clock_getcpuclockid(3) names. /proc would round to 10 ms.
    return time.clock_gettime(~pid << 3 | 2)


@contextlib.contextmanager
def private_daemon(prefix: Path, folder: Path) -> Iterator[Daemon]:
    socket, log = folder / "socket", folder / "log"
    env = os.environ | {"LULL_SOCKET": str(socket), "XDG_CACHE_HOME": str(folder / "cache")}
    with log.open("wb") as output:
        process = subprocess.Popen([prefix / "bin/lulld"], env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not socket.exists():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"quickstart: the daemon did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.01)
        yield Daemon(prefix, process.pid, env)
    finally:
        process.terminate()
        process.wait()


def find_large_file() -> Path:
    candidates = (path for pattern in ("bin/*", "lib/*", "lib/*/*") for path in Path("/usr").glob(pattern))
    readable = (path for path in candidates if os.access(path, os.R_OK) and path.is_file())
    sizes = {path: path.stat().st_size for path in readable}
    return max(
        (path for path in sizes if sizes[path] <= LARGEST_DEFAULT_FILE), key=sizes.__getitem__
    ).resolve()


def count_on_cpu(file: Path) -> list[int]:
    counts = np.zeros(256, np.int64)
    with file.open("rb") as stream:
        while piece := stream.read(MIB):
            counts += np.bincount(np.frombuffer(piece, np.uint8), minlength=256)
    return [int(count) for count in counts]


def histogram_source(daemon: Daemon) -> Path:
    has_cuda = any(device["id"].startswith("cuda:") for device in daemon.ask("devices")["devices"])
    use_cuda = has_cuda and not os.environ.get("LULL_DEVICE", "").startswith(("cpu", "opencl"))
    return daemon.prefix / "share/lull/kernels" / ("histogram.cu" if use_cuda else "histogram.cl")


def demonstrate(daemon: Daemon, file: Path, folder: Path) -> None:
    expected = count_on_cpu(file)
    size = sum(expected)
    print(f"file     {str(file)!r}, {size:,} bytes", flush=True)

    # Under this name, even a picture or a .npy file is read as plain bytes.
    data, counts = folder / "input.bin", folder / "counts.npy"
    data.symlink_to(file.absolute())
    source = histogram_source(daemon)

    def count_on_device() -> tuple[Any, float]:
        start = time.perf_counter()
        report = daemon.ask(
            "run", source, f"--over={WORK_ITEMS}", f"in:{data}", f"out:{counts}:256", str(size)
        )
        seconds = time.perf_counter() - start
        if np.load(counts).tolist() != expected:
            sys.exit("quickstart: the device's counts differ from NumPy's")
        return report, seconds

    _, first_seconds = count_on_device()
    daemon_before, clients_before = daemon.cpu_seconds(), cpu_seconds_of_clients()
    report, seconds = count_on_device()
    cpu = cpu_seconds_of_clients() - clients_before + daemon.cpu_seconds() - daemon_before

    job = f"{report['seconds'] * 1e3:.2f} ms"
    kernel = "-" if report["kernel_seconds"] is None else f"{report['kernel_seconds'] * 1e3:.2f} ms"
    print(f"device   {report['device']['id']} ({report['device']['name']}), running {source.name}")
    print("answer   correct: all 256 byte counts equal NumPy's")
    print(f"time     {seconds * 1e3:.1f} ms for `lull run`: job {job}, kernel {kernel}")
    print(f"         {first_seconds * 1e3:.1f} ms the first time, which started a worker and compiled")
    print(f"CPU      {cpu * 1e3:.1f} ms in client, daemon and worker together, {cpu / seconds:.0%} of a core")


def main() -> None:
    prefix = Path(sys.argv[1]).absolute()
    if not (prefix / "bin/lulld").exists():
        sys.exit(f"quickstart: {prefix} has no bin/lulld; LULL_PREFIX must name a build or an installation")
    file = Path(sys.argv[2]) if len(sys.argv) > 2 else find_large_file()
    with (
        tempfile.TemporaryDirectory(prefix="lull-") as folder,
        private_daemon(prefix, Path(folder)) as daemon,
    ):
        demonstrate(daemon, file, Path(folder))


if __name__ == "__main__":
    main()
