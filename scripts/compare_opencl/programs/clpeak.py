"""clpeak checks no results, so a test passes if it yields a figure."""

import re

from ..model import Case, Program, Results, passed_if

PARTS = [
    "kernel-latency",
    "transfer-bandwidth",
    "global-bandwidth",
    "compute-sp",
    "compute-dp",
    "compute-integer",
    "compute-intfast",
]


def read(output: str) -> Results:
    _, _, measurements = output.partition("Clock frequency")
    figures = re.findall(r"^ +(\S.*?) *: (\d+\.\d+|inf)", measurements, re.MULTILINE)
    return {name: passed_if(True) for name, _ in figures}


CASES = [Case(part, ["clpeak", f"--{part}"], read) for part in PARTS]

PROGRAM = Program("clpeak", lambda _: CASES, seconds=900, quick="kernel-latency")
