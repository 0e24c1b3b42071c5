"""A session never gets a process that runs in an earlier folder of the same name."""

import json
import shutil

import pytest
from processes import Process
from project import MCPVISOR, PYTHON
from waiting import until
from web import Endpoint, call

BRANCH = "open('branch').read()"
FATES = {"deleted": shutil.rmtree, "renamed": lambda tree: tree.rename(f"{tree}.old")}


def make(project, branch, name="tree"):
    return project.write(project.root / name / "branch", branch).parent


def configure(project, daemon, **keys):
    project.server(version_from=BRANCH)
    daemon.configure(a=daemon.entry(args=[str(project / "app.py")], **keys))


@pytest.mark.parametrize("fate", FATES)
def test_a_lingering_process_gives_way(project, daemon, fate):
    configure(project, daemon)
    tree = make(project, "first")
    first = daemon.connect(cwd=tree)
    old = Process.of(first.pid())
    first.finish()
    FATES[fate](tree)
    assert daemon.connect(cwd=make(project, "second")).version() == "second"
    assert not old.alive


def test_a_session_in_the_old_folder_keeps_its_process(project, daemon, era):
    configure(project, daemon)
    tree = make(project, "first")
    first = daemon.connect(cwd=tree, era=era)
    old = first.pid()
    FATES["renamed"](tree)
    make(project, "second")
    assert "second" in project.cli("call", "a", "whoami", cwd=tree).stdout
    second, third = [daemon.connect(cwd=tree, era=era) for _ in range(2)]
    assert second.version() == "second" and second.pid() == third.pid()
    assert first.pid() == old


@pytest.mark.parametrize("share", ["workspace", "single"])
def test_a_cwd_that_is_a_link_is_followed_anew(project, daemon, share):
    link = project.root / "current"
    link.symlink_to(make(project, "first", "one"))
    configure(project, daemon, cwd=str(link), share=share)
    assert daemon.connect().version() == "first"
    link.unlink()
    link.symlink_to(make(project, "second", "two"))
    assert daemon.connect().version() == "second"
    assert project.starts()[-1]["overlap"] == (share != "single")


def test_a_single_server_moves_on_once_its_folder_and_its_clients_are_gone(project, daemon):
    configure(project, daemon, share="single")
    first = daemon.connect(cwd=make(project, "first"))
    pid = first.pid()
    shutil.rmtree(project.root / "tree")
    second = daemon.connect(cwd=make(project, "second", "other"))
    assert second.pid() == pid
    first.finish()
    second.finish()
    until(lambda: daemon.row()["sessions"] == 0)
    assert daemon.connect(cwd=project.root / "other").version() == "second"


def test_so_it_is_for_a_kept_process_over_http(project):
    project.server(version_from=BRANCH)
    tree = make(project, "first")
    endpoint = Endpoint.run(project, command=[PYTHON, project / "app.py"], cwd=tree)
    assert endpoint.post_modern(call("whoami")).value()["version"] == "first"
    shutil.rmtree(tree)
    make(project, "second")
    assert endpoint.post_modern(call("whoami")).value()["version"] == "second"
    assert endpoint.open_session().call("whoami")["version"] == "second"


@pytest.mark.parametrize("fate", FATES)
def test_the_new_folders_config_and_sources_are_followed(project, daemon, fate):
    def connect(version, **env):
        project.server(project.root / "tree/src/app.py", version=version)
        entry = daemon.entry(args=["src/app.py"], watch=["src"], env=env)
        config = project.write(
            project.root / "tree/a.json", json.dumps({"mcpServers": {"a": entry}})
        )
        client = project.launch(MCPVISOR, "connect", "a", "-c", config, cwd=config.parent)
        client.greet()
        return client

    connect("first").finish()
    FATES[fate](project.root / "tree")
    second = connect("second")
    assert second.version() == "second"
    project.server(project.root / "tree/src/app.py", version="edited")
    assert second.version() == "edited"
    second.finish()
    shutil.move(project.root / "tree", project.root / "earlier")
    assert connect("third", BRANCH="third").call("context")["env"]["BRANCH"] == "third"
