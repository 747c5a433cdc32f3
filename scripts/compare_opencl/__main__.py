"""Runs Debian's OpenCL programs directly on PoCL and through `lull exec`, and compares them test by test.

A case is one process, which holds any number of tests. Whatever passes directly must pass through lull, and
with the same value, unless it needs a feature that lull hides. The exit status is 1 if anything differs.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .model import Case, Program, Results
from .programs import PROGRAMS
from .sides import Side, jobs_completed, pocl_environment, private_daemon, work_folder
from .tally import Tally, differences_text, summary_text


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lull-compare"
    parser = argparse.ArgumentParser("scripts/compare-opencl", description=__doc__)
    add = parser.add_argument
    add("programs", nargs="*", metavar="PROGRAM", help=f"{', '.join(PROGRAMS)}; by default all")
    add("--quick", action="store_true", help="only the part that CI runs")
    add("--filter", type=re.compile, default="", metavar="PATTERN", help="only cases whose names match")
    add("--every", type=positive, default=1, metavar="N", help="only every Nth of those")
    add("--timeout", type=positive, metavar="SECONDS", help="for one case; each program has a default")
    add("--folder", type=Path, default=cache, help="for results, logs and caches (default: %(default)s)")
    add("--direct-only", action="store_true", help="take the missing direct results, and compare nothing")
    add(
        "--rerun",
        choices=["both", "lull", "differences", "missing", "nothing"],
        default="lull",
        help="which kept results to take again (default: lull); with `nothing`, only count what is kept",
    )
    options = parser.parse_args()
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"no program '{unknown.pop()}'; there are {', '.join(PROGRAMS)}")
    options.folder = options.folder.resolve()
    return options


def chosen(program: Program, cases: list[Case], options: argparse.Namespace) -> list[Case]:
    if options.quick:
        cases = [case for case in cases if program.quick and re.search(program.quick, case.name)]
    return [case for case in cases if options.filter.search(case.name)][:: options.every]


def direct_results(
    program: Program, cases: list[Case], direct: Side, options: argparse.Namespace
) -> Iterator[tuple[Case, Results]]:
    for case in chosen(program, cases, options):
        results = None if options.rerun == "both" else direct.kept(program, case)
        if results is None and options.rerun != "nothing":
            results = direct.run(program, case, options.timeout or program.seconds)
        if results is not None:
            yield case, results


def compare(program: Program, direct: Side, lull: Side, options: argparse.Namespace) -> Tally:
    cases = program.cases(work_folder(options.folder, program))
    tally = Tally(program, len(cases))
    for case, expected in direct_results(program, cases, direct, options):
        found = None if options.rerun in ("both", "lull") else lull.kept(program, case)
        if found and options.rerun == "differences" and Tally(program, 1).add(case, expected, found):
            found = None
        if found is None and options.rerun != "nothing":
            found = lull.run(program, case, options.timeout or program.seconds)
        if found is not None and (differences := tally.add(case, expected, found)):
            print(f"{program.name} {case.name} differs; see {lull.file(program, case, '{out,err}')}")
            print(differences_text(differences), flush=True)
    return tally


def main() -> int:
    options = parse_options()
    # So that the daemon and the running case are ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    named = [PROGRAMS[name] for name in options.programs or PROGRAMS]
    programs = [program for program in named if program.quick or not options.quick]
    installer = Path(__file__).parents[1] / "install-packages"
    subprocess.run([installer, "build", *(program.name for program in programs)], check=True)

    direct = Side("direct", options.folder, pocl_environment(options.folder))
    if options.direct_only:
        for program in programs:
            cases = program.cases(work_folder(options.folder, program))
            count = sum(1 for _ in direct_results(program, cases, direct, options))
            print(f"{program.name}: direct results of {count} of {len(cases)} cases are kept", flush=True)
        return 0

    prefix = Path(os.environ["LULL_PREFIX"]).resolve()
    if not (prefix / "bin/lull").exists():
        sys.exit(f"compare-opencl: there is no {prefix}/bin/lull; build lull, or set LULL_PREFIX")
    with private_daemon(prefix, options.folder, direct.environment) as environment:
        # The logs then say why a call was refused.
        lull = Side(
            "lull", options.folder, environment | {"LULL_DEBUG": "1"}, [prefix / "bin/lull", "exec", "--"]
        )
        tallies = [compare(program, direct, lull, options) for program in programs]
        print(summary_text(tallies))
        print(f"\nlull completed {jobs_completed(prefix, environment)} jobs in this run.")
    if not any(tally.cases for tally in tallies):
        sys.exit("compare-opencl: no case was compared")
    return int(any(tally.different for tally in tallies))


try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit(130)
