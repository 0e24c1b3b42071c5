"""Runs benchmarks, and prints their figures and verdicts as Markdown. See README.md."""

import argparse
import importlib
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

from harness import report
from harness.lab import Lab, Programs

USUAL = "desk week first-call all-listed wake round-trip throughput large launch memory".split()
USUAL += "reload wide-watch hook http idle scale spans span-cost".split()
ONLY_WHEN_NAMED = ["abandon", "one-line"]


def parse_options():
    known = USUAL + ONLY_WHEN_NAMED
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, metavar="BUILD_DIR")
    parser.add_argument(
        "benchmarks",
        nargs="*",
        metavar="BENCHMARK",
        help=f"{', '.join(USUAL)}; and only when named, {', '.join(ONLY_WHEN_NAMED)}",
    )
    parser.add_argument("--turns", type=int, metavar="N", help="how many each contender takes")
    parser.add_argument("--quick", action="store_true", help="too short for figures worth keeping")
    options = parser.parse_intermixed_args()
    for name in options.benchmarks:
        if name not in known:
            parser.error(f"there is no benchmark '{name}'; choose from {', '.join(known)}")
    if options.turns is not None and options.turns < 1:
        parser.error("--turns must be at least 1")
    options.programs = Programs.inside(options.build.resolve())
    for program in options.programs:
        if not program.is_file():
            targets = "mcpvisor tests/bench-{driver,relay,server}"
            parser.error(f"{program} is missing; run: ninja -C {options.build} {targets}")
    return options


def run_benchmark(name, options):
    """Returns whether it got to its end."""
    # Only now, or libraries that a later one maps would lower the PSS of an earlier one's subject.
    module = importlib.import_module("benchmarks." + name.replace("-", "_"))
    began = time.monotonic()
    with Lab(options.programs, options.turns, options.quick) as lab:
        try:
            module.measure(lab)
        except Exception:
            print(traceback.format_exc(), lab.last_log_lines(), sep="\n", file=sys.stderr)
            return False
    print(f"{name} took {time.monotonic() - began:.1f} s\n", file=sys.stderr)
    return True


def main():
    options = parse_options()
    sys.path.append(str(Path(__file__).resolve().parents[1]))  # for tests/fixtures
    for ending in signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))  # so that labs clean up
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    report.describe_machine()
    broken = [name for name in options.benchmarks or USUAL if not run_benchmark(name, options)]
    report.count_verdicts()
    return f"run.py: could not finish: {', '.join(broken)}" if broken else 0


if __name__ == "__main__":
    sys.exit(main())
