"""What is remembered of npx, and what is not."""

import json
import shutil
import subprocess

import pytest

from launchers import BROKEN
from surroundings import FEW_FILES, seen_by, seen_directly, supervised
from waiting import until

MANIFEST = {
    "name": "@me/app",
    "version": "2.0.0",
    "bin": "./cli/main.js",
    "config": {"port": 8080, "deep": {"a": "a", "b": False, "c": None}, "on": True},
    "engines": {"node": ">=14"},
}


def plain_npx(project, npx):
    """As another client would run it."""
    subprocess.run(npx.command(), env=project.env, input=b"", capture_output=True, timeout=60)


def runs_npm(npx, **options):
    before = npx.runs()
    assert npx.visit(**options)
    return npx.runs() != before


def test_what_npm_derives_from_the_folder_is_derived_anew(project, npx):
    project.write("package.json", json.dumps({"name": "first", "config": {"private": "word"}}))
    npx.visit()
    project.write("../app/package.json", "\ufeff" + json.dumps(MANIFEST))
    folder = project.write("../app/src/empty", "").parent
    expected = seen_directly(project, npx.command(), cwd=folder)
    before = npx.runs()
    assert seen_by(supervised(project, npx.command(), cwd=folder)) == expected
    assert npx.runs() == before and expected["env"]["npm_package_config_port"] == "8080"


@pytest.mark.parametrize(
    "words",
    [["@team/tools"], ["-y", "--package", "@team/tools@^2", "b"], ["--yes", "-q", "@team/tools@2"]],
    ids=" ".join,
)
def test_other_ways_to_name_a_package(project, npx, words):
    programs = {"b": "server.py", "a": "./server.py"}
    npx.publish("2.0.0", "@team/tools", programs)
    assert project.run(command=["npx", *words]).finish() == 0
    npx.publish("2.1.0", "@team/tools", programs)
    run = project.run("--name", "notes", command=["npx", *words], under=FEW_FILES)
    assert run.version() == "2.0.0" and project.cli("restart", "notes").returncode == 0
    assert run.version() == "2.1.0"
    seen = seen_by(run)
    project.env["npm_config_prefer_online"] = "true"
    shutil.rmtree(npx.cache)
    expected = seen_directly(project, ["npx", *words])
    del expected["env"]["npm_config_prefer_online"]
    for one in seen, expected:
        one["env"]["PATH"] = one["env"]["PATH"].split(":", 1)[1]
    assert seen == expected


def test_a_projects_own_copy_wins(project, npx):
    npx.visit(spec="notes")
    project.server("node_modules/.bin/notes", version="own")
    assert npx.visit(spec="notes") == "own"


def test_so_does_a_global_one(project, npx):
    project.env["npm_config_prefix"] = str(project.write("../global/lib/empty", "").parents[1])
    npx.visit(spec="notes")
    project.server("../global/bin/notes", version="global")
    assert npx.visit(spec="notes") == "global"


@pytest.mark.parametrize(
    "manifest", ['{"config": {"a": [1]}}', '{"a": 1,}', '{"directories": {"bin": "."}}']
)
def test_it_runs_as_written_beside_a_manifest_that_npm_may_read_otherwise(project, npx, manifest):
    npx.visit()
    project.write("package.json", manifest)
    assert runs_npm(npx)


def test_a_workspaces_member_runs_as_written(project, npx):
    npx.visit()
    project.write("package.json", json.dumps({"workspaces": ["app"]}))
    member = project.write("app/package.json", '{"name": "app"}').parent
    assert runs_npm(npx, cwd=member) and runs_npm(npx, cwd=member) and not runs_npm(npx)


@pytest.mark.parametrize("change", ["user", "project", "variable", "named variable", "node"])
def test_other_settings_are_remembered_apart(project, npx, change):
    project.write("package.json", "{}")
    project.write(project.home / ".npmrc", "tag-version-prefix=${MINE}\n")
    project.env["MINE"] = "a"
    npx.visit()
    if change in ("user", "project"):
        project.write(
            (project.home if change == "user" else project.folder) / ".npmrc", "fund=true"
        )
    elif change == "node":
        (project.root / "bin").mkdir()
        shutil.copy(shutil.which("node"), project.root / "bin")
        (project.root / "lib").mkdir()
        project.env["PATH"] = f"{project.root}/bin:{project.env['PATH']}"
    else:
        project.env["MINE" if change == "named variable" else "npm_config_loglevel"] = "error"
    assert runs_npm(npx) and not runs_npm(npx)


def test_a_private_registry_is_asked_with_its_token_and_none_is_stored(project, npx):
    npx.registry.token = "s3cr3t-0123456789abcdef"
    project.write("package.json", "{}")
    project.write(".npmrc", npx.registry.credentials)
    npx.visit(env={"NOTES_TOKEN": "0f8e7d6c5b4a39281706"})
    npx.publish("1.0.1")
    assert npx.upgrade().version() == "1.0.1"
    stored = "".join(file.read_text() for file in npx.store.glob("*.json"))
    assert "1.0.1" in stored and "s3cr3t" not in stored and "0f8e7d" not in stored


@pytest.mark.parametrize(
    "setting",
    [
        "init-author-url=http://me:hunter2hunter2@127.0.0.1:9",
        "mirror_token=hunter2hunter2",
        'otp="hunter2" ',
        "otp=hunter2 ; mine",
        "licence=${MINE}",
    ],
)
def test_a_secret_in_npms_settings_is_not_stored(project, npx, setting):
    project.write(project.home / ".npmrc", setting)
    project.env["MINE"] = "hunter2"
    assert npx.visit() == "1.0.0"
    assert not any("hunter2" in file.read_text() for file in npx.store.glob("*.json"))
    expected = seen_directly(project, npx.command())
    before = npx.runs()
    assert seen_by(supervised(project, npx.command())) == expected and npx.runs() == before


def test_nor_is_one_that_npm_puts_together(project, npx):
    project.write(project.home / ".npmrc", "licence=of-${MINE}")
    assert npx.visit(env={"MINE": "hunter2"}) == "1.0.0"
    assert not any("hunter2" in file.read_text() for file in npx.store.glob("*.json"))


def test_an_upgrade_leaves_a_running_server_its_files(project, npx):
    npx.visit()
    (users,) = npx.folders()
    npx.publish("1.0.1")
    assert npx.upgrade().finish() == 0
    stays = project.run("--name", "stays", command=npx.command())
    (ours,) = set(npx.folders()) - {users}
    npx.publish("1.0.2")
    assert npx.upgrade().finish() == 0 and npx.visit() == "1.0.2"
    assert stays.version() == "1.0.1" and (ours / "node_modules/notes/server.py").exists()
    assert stays.finish() == 0
    moves = project.run("--name", "stays", command=npx.command())
    moves.expect_stderr("has gone from 1.0.1 to 1.0.2")
    npx.run()
    until(lambda: not ours.exists(), "our old folder to go")
    assert len(npx.folders()) == 2 and "1.0.0" in (users / "package-lock.json").read_text()


def test_a_server_with_data_beside_its_code_stays_in_the_folder_of_npx(project, npx):
    npx.registry.max_age = 0
    npx.visit()
    (users,) = npx.folders()
    project.write(users / "node_modules/notes/memory.json", "")
    npx.publish("1.0.1")
    assert npx.upgrade().version() == "1.0.1" and npx.folders() == [users]


def test_a_folder_of_ours_that_has_such_data_is_never_removed(project, npx):
    npx.visit()
    (users,) = npx.folders()
    npx.publish("1.0.1")
    assert npx.upgrade().finish() == 0
    (ours,) = set(npx.folders()) - {users}
    data = project.write(ours / "node_modules/notes/memory.json", "")
    for version in "1.0.2", "1.0.3":
        npx.publish(version)
        assert npx.upgrade().finish() == 0 and npx.visit() == version
    npx.run()
    until(lambda: len(npx.folders()) == 3, "the folder of 1.0.2 to go")
    assert data.exists()


def test_a_broken_release_leaves_no_folder_though_its_install_wrote_there(npx):
    npx.visit()
    files, scripts = {"server.py": npx.source("1.0.1", **BROKEN)}, {"postinstall": "touch built"}
    npx.registry.publish("notes", "1.0.1", files, bin="server.py", scripts=scripts)
    assert npx.upgrade().version() == "1.0.0"
    until(lambda: len(npx.folders()) == 1)


def test_plain_npx_upgrading_in_place_to_a_broken_release(project, npx):
    npx.registry.max_age = 0
    npx.visit()
    npx.publish("1.0.1", **BROKEN)
    plain_npx(project, npx)
    assert npx.visit() == "1.0.0" and "installing 1.0.0 afresh" in npx.stderr


@pytest.fixture
def half_installed(project, npx):
    """As a power cut leaves it: npm takes the package for whole, and one of its files is gone."""
    files = {
        "cli.js": "#!/usr/bin/env node\nrequire('./part')",
        "part.js": "require('child_process').spawnSync(`${__dirname}/app.py`, {stdio: 'inherit'})",
        "app.py": npx.source("1.0.1"),
    }
    npx.registry.publish("notes", "1.0.1", files, bin="cli.js")
    plain_npx(project, npx)
    (folder,) = npx.folders()
    (folder / "node_modules/notes/part.js").unlink()
    return folder


def test_a_start_gets_past_a_half_installed_folder(npx, half_installed):
    assert npx.visit() == "1.0.1" and "installing it afresh" in npx.stderr
    assert half_installed.exists() and not runs_npm(npx)


def test_doctor_names_that_folder_for_a_client_without_mcpvisor(project, npx, half_installed):
    entry = {"command": "npx", "args": npx.command()[1:], "env": npx.registry.variables}
    project.write(project.home / ".cursor/mcp.json", json.dumps({"mcpServers": {"notes": entry}}))
    assert f"remove the folder {half_installed}" in project.cli("doctor", "--probe").stdout


def test_a_pinned_release_that_has_lost_its_link_is_installed_afresh(project, npx):
    npx.visit(spec="notes@1.0.0")
    npx.publish("1.0.1")
    (npx.folders()[0] / "node_modules/.bin/notes").unlink()
    assert npx.visit(spec="notes@1.0.0") == "1.0.0" and not runs_npm(npx, spec="notes@1.0.0")


def test_a_server_at_fault_is_tried_as_written_once_and_told_of(project, npx):
    npx.source = lambda version: project.source(version_from="os.environ['KEY']")
    npx.publish("1.0.1")
    npx.visit(env={"KEY": "1"})
    before = npx.runs()
    run = project.start("--max-failures", "1", command=npx.command())
    assert "KeyError" in run.answer(run.begin_greeting())["error"]["message"]
    assert len(npx.runs() - before) == 1 and len(npx.folders()) == 1
