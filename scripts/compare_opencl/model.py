"""What a program under comparison consists of, and what its tests can come to."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    TIMED_OUT = "timed out"
    ABSENT = "absent"


@dataclass(frozen=True)
class Result:
    status: Status
    # Both sides must agree on it.
    value: str = ""

    def __str__(self) -> str:
        return self.value or self.status


def passed_if(condition: object, value: str = "") -> Result:
    return Result(Status.PASSED, value) if condition else Result(Status.FAILED)


Results = dict[str, Result]

# The test that every case has: its process ends in time, and with status 0.
EXIT = "exit"


@dataclass(frozen=True)
class Case:
    """One process, whose standard output tells of any number of tests."""

    name: str
    command: Sequence[str | Path]
    read: Callable[[str], Results]


@dataclass(frozen=True)
class Program:
    name: str
    # Takes the folder in which the cases will run, and may write their inputs there.
    cases: Callable[[Path], list[Case]]
    seconds: int
    # A pattern for the cases that --quick runs.
    quick: str | None = None
    # From each feature that lull does not advertise to a pattern for the tests that need it.
    hidden: Mapping[str, str] = field(default_factory=dict)

    def feature_needed_by(self, test: str) -> str | None:
        return next((feature for feature, tests in self.hidden.items() if re.search(tests, test)), None)
