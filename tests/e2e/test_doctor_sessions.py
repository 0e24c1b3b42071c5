"""What `doctor` makes of the sessions that clients have started."""

import json

import pytest

from project import MCPVISOR, SERVER


def findings(project, kind, **options):
    report = json.loads(project.cli("doctor", "--json", **options).stdout)
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def test_a_variable_that_parts_sessions_is_named_with_its_fix(project, daemon):
    project.run(verb="connect", env={"TAB_KEY": "hunter2-1"})
    assert not findings(project, "unshared")
    for number in "23":
        project.run(verb="connect", env={"TAB_KEY": f"hunter2-{number}"})
    (finding,) = findings(project, "unshared")
    assert "--drop-env TAB_KEY" in finding["mend"] and "hunter2" not in str(finding)


@pytest.mark.parametrize("verb", ["run", "connect"])
@pytest.mark.parametrize("scope", ["project", "user"])
def test_an_entry_edited_since_its_launch_needs_its_client(project, daemon, verb, scope):
    def write(*options, label="${env:ONLY_THE_CLIENTS}-1"):
        args = [verb, "--name", "a", *options, "--", *SERVER]
        entry = {"command": str(MCPVISOR), "args": args, "env": {"LABEL": label}}
        folder = project.home if scope == "user" else project.folder
        return project.write(folder / ".cursor/mcp.json", json.dumps({"mcpServers": {"a": entry}}))

    file = write()
    project.run("--name", "a", verb=verb, env={"LABEL": "filled-1"})
    assert not findings(project, "outdated")
    for edit in (lambda: write("--no-watch"), lambda: write(label="${env:ONLY_THE_CLIENTS}-2")):
        edit()
        for folder in (project.folder, project.home):
            (finding,) = findings(project, "outdated", cwd=folder)
            assert (finding["server"], finding["file"]) == ("a", str(file))
            assert "the client must restart it" in finding["mend"]
    write(label="filled-1")
    assert not findings(project, "outdated")


@pytest.mark.parametrize("verb", ["run", "connect"])
@pytest.mark.parametrize("naming", [[], ["--name", "first", "--name=a"]])
def test_an_edited_entry_is_found_however_its_prefix_is_spelt(project, daemon, verb, naming):
    def write(*options):
        entry = {"command": str(MCPVISOR), "args": [verb, *naming, *options, "--", *SERVER]}
        project.write(".cursor/mcp.json", json.dumps({"mcpServers": {"a": entry}}))

    write("-qw", "app.py")
    project.run(*naming, "-qw", "app.py", verb=verb)
    assert not findings(project, "outdated") and not findings(project, "config")
    write("-w", "app.py")
    assert [finding["server"] for finding in findings(project, "outdated")] == ["a"]
