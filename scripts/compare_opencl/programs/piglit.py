"""piglit's `cl` profile, run without its framework. Each subtest is a test."""

import ast
import gzip
import json
import re
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

from ..model import Case, Program, Result, Results, Status

HOME = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
STATUSES = {"pass": Status.PASSED, "skip": Status.SKIPPED}


def read(output: str) -> Results:
    words = {}
    for line in re.findall(r"^PIGLIT: (\{.*\}) *$", output, re.MULTILINE):
        # Names are printed without escapes.
        if subtest := re.fullmatch(r'\{"subtest": \{"(.*)" : "(\w+)"\}\}', line):
            words[subtest[1]] = subtest[2]
        elif line.startswith('{"result"'):
            words["result"] = json.loads(line)["result"]
    return {name: Result(STATUSES.get(word, Status.FAILED)) for name, word in words.items()}


def case_of(test: ElementTree.Element) -> Case:
    options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in test}
    program, *arguments = options.get("command") or ["cl-program-tester", HOME / options["filename"]]
    name = test.attrib["name"]
    return Case(
        f"generated@{name}" if "generated_tests" in options.get("filename", "") else name,
        [HOME / "bin" / program, *arguments],
        read,
    )


def cases(work: Path) -> list[Case]:
    # One test names a folder of headers from there.
    if not (work / "tests").is_symlink():
        (work / "tests").symlink_to(HOME / "tests")
    profile = ElementTree.fromstring(gzip.decompress((HOME / "tests/cl.xml.gz").read_bytes()))
    return sorted(map(case_of, profile), key=lambda case: case.name)


PROGRAM = Program("piglit", cases, seconds=300)
