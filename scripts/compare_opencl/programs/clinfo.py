"""Each property is a test, and so is each word of a list of extensions."""

import re

from ..model import Case, Program, Results, passed_if

# PoCL reads it from the CPU's present state.
UNSTEADY = "CL_DEVICE_MAX_CLOCK_FREQUENCY"


def read_properties(output: str) -> Results:
    results: Results = {}
    for owner, name, value in re.findall(r"^(\[\S+\])? +(CL_\w+) *(.*)$", output, re.MULTILINE):
        test = f"{owner} {name}".strip()
        if "_EXTENSIONS" in name or name.endswith("_FEATURES"):
            results |= {f"{test} {word}": passed_if(True) for word in value.split()}
        else:
            results[test] = passed_if(" error " not in value, "" if name == UNSTEADY else repr(value.strip()))
    return results


def read_calls(output: str) -> Results:
    """The plain report ends with calls that name no platform."""
    calls = re.findall(r"^  (cl[A-Z]\w+\(.*\))  +(.*)$", output, re.MULTILINE)
    return {call: passed_if(True, answer) for call, answer in calls}


CASES = [
    Case("properties", ["clinfo", "--raw"], read_properties),
    Case("calls", ["clinfo"], read_calls),
]

PROGRAM = Program(
    "clinfo",
    lambda _: CASES,
    seconds=120,
    quick=".",
    hidden={
        "shared virtual memory": "_SVM_",
        "command buffers": "(?i)command_buffer",
        "built-in kernels": "BUILT_IN_KERNELS",
        "native kernels": "EXECUTION_CAPABILITIES",
        "SPIR": "cl_khr_spir|SPIR_VERSIONS",
        "cl_pocl_content_size": "cl_pocl_content_size",
        "the driver's version, by which programs keep their binaries apart": "CL_DRIVER_VERSION",
    },
)
