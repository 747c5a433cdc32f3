"""PyOpenCL's test suite. A case is one test function, with all its parameters."""

import re
import shutil
from pathlib import Path

from ..model import Case, Program, Result, Results, Status

EXAMPLES = Path("/usr/share/doc/python-pyopencl-doc/examples")
PYTEST = ["/usr/bin/python3", "-m", "pytest", "--verbose", "--tb=short", "-rs", "-p", "no:cacheprovider"]
STATUSES = {"PASSED": Status.PASSED, "XPASS": Status.PASSED, "FAILED": Status.FAILED, "ERROR": Status.FAILED}


def read(output: str) -> Results:
    lines = re.findall(r"^test_\w+\.py::(.*?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b", output, re.M)
    return {
        re.sub(r"<context factory for .*?>>-?", "", name): Result(STATUSES.get(word, Status.SKIPPED))
        for name, word in lines
    }


def cases(work: Path) -> list[Case]:
    if not EXAMPLES.exists():
        raise SystemExit(f"compare-opencl: {EXAMPLES} is missing; see whether dpkg is set to leave out docs")
    shutil.copytree(EXAMPLES, work, dirs_exist_ok=True)
    # Or pytest would take the settings of a project that holds this folder.
    (work / "pytest.ini").write_text("[pytest]\n")
    return [
        Case(f"{file.stem}.{function}", [*PYTEST, f"{file.name}::{function}"], read)
        for file in sorted(work.glob("test_*.py"), reverse=True)
        for function in dict.fromkeys(re.findall(r"^def (test_\w+)", file.read_text(), re.MULTILINE))
    ]


PROGRAM = Program(
    "pyopencl",
    cases,
    seconds=900,
    quick="test_wrapper|test_enqueue_copy",
    hidden={"shared virtual memory": "svm"},
)
