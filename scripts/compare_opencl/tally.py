"""Compares the two sides' results, and counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from .model import EXIT, Case, Program, Result, Results, Status

# A case that breaks early takes all its tests with it.
MOST_SHOWN = 4


@dataclass
class Tally:
    program: Program
    all_cases: int
    cases: int = 0
    timed_out: int = 0
    tests: int = 0
    passed: int = 0
    same: int = 0
    different: int = 0
    hidden: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, case: Case, direct: Results, lull: Results) -> list[str]:
        """Returns the differences that no hidden feature explains."""
        self.cases += 1
        self.timed_out += direct[EXIT].status == Status.TIMED_OUT
        differences = []
        for test, expected in direct.items():
            found = lull.get(test, Result(Status.ABSENT))
            # The exit counts as a test only where it differs, or is all that there is to tell.
            if test == EXIT and len(direct) > 1 and (found == expected or expected.status != Status.PASSED):
                continue
            self.tests += 1
            if expected.status != Status.PASSED:
                continue
            self.passed += 1
            name = f"{case.name}: {test}"
            if found == expected:
                self.same += 1
            elif found.status != Status.FAILED and (feature := self.program.feature_needed_by(name)):
                self.hidden[feature].append(name)
            else:
                differences.append(f"{test}: {expected} directly, {found} through lull")
        self.different += len(differences)
        return differences


def differences_text(differences: Sequence[str]) -> str:
    lines = list(differences[:MOST_SHOWN])
    if len(differences) > MOST_SHOWN:
        lines.append(f"and {len(differences) - MOST_SHOWN} more")
    return "\n".join(f"    {line}" for line in lines)


def summary_text(tallies: Sequence[Tally]) -> str:
    lines = []
    for tally in tallies:
        for feature, tests in tally.hidden.items():
            lines += [f"{tally.program.name}, because lull hides or changes {feature}:"]
            lines += [f"    {test}" for test in tests]
    rows: list[Sequence[object]] = [
        ("Program", "Cases run", "Timed out directly", "Tests", "Pass directly", "Same", "Hidden", "Differ")
    ]
    for one in tallies:
        hidden = sum(map(len, one.hidden.values()))
        counts = (one.timed_out, one.tests, one.passed, one.same, hidden, one.different)
        rows.append((one.program.name, f"{one.cases} of {one.all_cases}", *counts))
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines.append("")
    for row in rows:
        lines.append("  ".join(f"{cell:>{width}}" for cell, width in zip(row, widths, strict=True)))
    return "\n".join(lines)
