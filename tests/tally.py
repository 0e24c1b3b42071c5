"""Sums the test runners' JUnit reports into one line, and exits 1 if anything failed."""

import argparse
import sys
from pathlib import Path
from xml.etree import ElementTree


def read(report: Path, status: int) -> tuple[int, int, list[str]]:
    """How many tests passed, how many were skipped, and what failed."""
    try:
        cases = ElementTree.parse(report).iter("testcase")
    except (OSError, ElementTree.ParseError) as error:
        return 0, 0, [f"the runner exited {status} and left no report: {error}"]

    passed, skipped, failures = 0, 0, []
    for case in cases:
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            failures.append(case.attrib["name"])
        elif "skipped" in marks:
            skipped += 1
        else:
            passed += 1
    if not failures and (status != 0 or passed == 0):
        failures.append(f"the runner exited {status} after {passed} tests")
    return passed, skipped, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="each report, then its runner's exit status")
    parser.add_argument("--sanitizer-reports", type=Path, help="a folder; each file is a failure")
    options = parser.parse_args()

    findings = sorted(options.sanitizer_reports.iterdir()) if options.sanitizer_reports else []
    for finding in findings:
        print(finding.read_text(errors="replace"))

    print()
    all_passed, all_failures = 0, [f"sanitizer: {finding}" for finding in findings]
    for report, status in zip(map(Path, options.runs[::2]), map(int, options.runs[1::2])):
        passed, skipped, failures = read(report, status)
        print(f"{report.stem:8}{passed:5} ok{len(failures):5} not ok{skipped:5} skipped")
        all_passed += passed
        all_failures += [f"{report.stem}: {failure}" for failure in failures]
    for failure in all_failures:
        print(f"FAILED {failure}")
    print(f"{all_passed} passed, {len(all_failures)} failed")
    return 1 if all_failures else 0


if __name__ == "__main__":
    sys.exit(main())
