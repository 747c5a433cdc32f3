"""CLBlast's checks against a CPU BLAS. A test is one routine in one precision and layout."""

import re
from pathlib import Path

from ..model import Case, Program, Result, Results, Status, passed_if

LINES = re.compile(
    r"Starting tests for the '(?P<routine>\w+)'"
    r"|Testing (?P<variant>'.*'):"
    r"|Pass rate.*: (?P<counts>(?P<passed>\d+) passed / \d+ skipped / (?P<failed>\d+) failed)"
)


def read(output: str) -> Results:
    results = {}
    routine = variant = ""
    for line in LINES.finditer(re.sub(r"\x1b\[\d*m", "", output)):
        routine, variant = line["routine"] or routine, line["variant"] or variant
        if line["counts"]:
            ran = int(line["passed"]) + int(line["failed"]) > 0
            result = passed_if(line["failed"] == "0", line["counts"]) if ran else Result(Status.SKIPPED)
            results[f"{routine} {variant}"] = result
    return results


def cases(_: Path) -> list[Case]:
    programs = sorted(Path("/usr/bin").glob("clblast_test_x*"))
    return [Case(program.name.removeprefix("clblast_test_"), [program], read) for program in programs]


PROGRAM = Program("clblast", cases, seconds=1800, quick="^xaxpy$")
