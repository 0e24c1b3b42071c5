"""`doctor --self-test`."""

import json

from limits import IS_PORTABLE


def test_it_proves_three_promises_and_leaves_nothing(project):
    scratch = project.root / "tmp"
    scratch.mkdir()
    done = project.cli("doctor", "--self-test", "--json", env={"TMPDIR": scratch})
    report = json.loads(done.stdout)
    assert [check for check in report["checks"] if check["failure"]] == []
    assert {check["promise"] for check in report["checks"]} == {1, 2, 3}
    assert (done.returncode, report["passed"]) == (0, True)
    assert report["backEnd"] == ("portable" if IS_PORTABLE else "native")
    assert any("escapes" in limit for limit in report["limits"]) == IS_PORTABLE
    assert [*scratch.iterdir(), *project.home.iterdir(), *project.runtime.iterdir()] == []


def test_it_fails_with_the_cause_where_it_cannot_work(project):
    done = project.cli("doctor", "--self-test", env={"TMPDIR": project.root / "none"})
    assert done.returncode == 1 and "ok " not in done.stdout
    assert "FAILED  promise 1" in done.stdout and "set TMPDIR" in done.stdout
    assert project.cli("doctor", "--self-test", "--fix").returncode == 2
