"""A profile is believed only as far as it has held."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from client import value_of
from project import PYTHON
from sleeping import ASLEEP, CHECKED, CORRECTED, READ_ONLY, SOON, STARTED, TOOLS_CHANGED

SITE = "lib/python%d.%d/site-packages" % sys.version_info[:2]


def words_of(path):
    return f"names_in({str(path)!r})"


@pytest.mark.parametrize("announces", [True, False], ids=["announced", "unannounced"])
def test_a_login_that_lasts_is_in_the_next_launch(project, desk, era, announces):
    token = project.gate("token")
    desk.server(offers=f"['mail'] * os.path.exists({token!r})", announces=announces)
    desk.visit(era=era)
    window = desk.open(era=era)
    window.call("write", path=token)
    if announces:
        window.expect(TOOLS_CHANGED)
    assert window.offered() == ["mail"]
    desk.leave(window)
    for expected in STARTED, ASLEEP:
        assert (desk.visit(era=era), desk.last.first_offered) == (expected, ["mail"])


@pytest.mark.parametrize("announces", [True, False], ids=["announced", "listed"])
def test_a_login_counts_though_the_client_leaves_on_hearing_of_it(project, desk, announces):
    token = project.gate("token")
    desk.server(offers=f"['mail'] * os.path.exists({token!r})", announces=announces)
    desk.visit()
    window = desk.open()
    window.call("write", path=token)
    window.expect(TOOLS_CHANGED) if announces else window.tools()
    desk.leave(window)
    assert (desk.visit(), desk.last.first_offered) == (STARTED, ["mail"])


def test_a_login_that_ends_with_the_process_is_neither_stored_nor_slept_away(desk):
    desk.server(
        prelude="logins = []\ndef tool_login(request): logins.append('mail')",
        offers="logins",
        announces=True,
        annotations={"login": READ_ONLY, "whoami": READ_ONLY},
    )
    desk.visit()
    window = desk.open(*SOON)
    window.call("login")
    window.expect(TOOLS_CHANGED)
    desk.outlast()
    assert window.offered() == ["mail"] and "changed after a call" in window.why_awake()
    desk.leave(window)
    for expected in STARTED, ASLEEP:
        assert (desk.visit(), desk.last.first_offered) == (expected, [])


def test_lists_that_differ_twice_running_start_it_until_two_starts_agree(project, desk):
    tools = project.write("../tools", "0")
    desk.server(offers=words_of(tools))
    desk.visit()
    for word in "12":
        tools.write_text(word)
        assert desk.visit("--recheck", "0s") == CORRECTED
    for word in "344":
        tools.write_text(word)
        window = desk.open(*SOON).settle()
        assert window.first_offered == [word] and window.row()["state"] == "ready"
        if word == "3":
            window.pid()
            desk.outlast()
            assert "differ from one start to the next" in window.why_awake()
        desk.leave(window)
    assert (desk.visit(), desk.last.first_offered) == (ASLEEP, ["4"])
    assert sum(p.stderr.count("will start at each launch") for p in project.programs) == 1


def test_one_change_is_no_reason_to_distrust_it(project, desk):
    tools = project.write("../tools", "0")
    desk.server(offers=words_of(tools))
    desk.visit()
    for word in "12":
        tools.write_text(word)
        assert [desk.visit("--recheck", "0s") for _ in range(2)] == [CORRECTED, CHECKED]
    assert desk.visit() == ASLEEP


def upgrades(desk, install, *flags, **options):
    """`install(word)` installs a release with a tool of that name."""
    for word in "old", "new":
        install(word)
        for expected in STARTED, ASLEEP:
            assert (desk.visit(*flags, **options), desk.last.first_offered) == (expected, [word])


def python_package(desk, site):
    """As with a real one, its tools are deep inside, and its entry point never changes."""

    def install(word):
        for info in site.glob("*.dist-info"):
            shutil.rmtree(info)
        write = desk.project.write
        write(site / f"forecast-{'1.0' if word == 'old' else '1.1'}.dist-info/METADATA", "")
        write(site / "forecast/__init__.py", "")
        write(site / "forecast/__main__.py", "from forecast.core.server import main\nmain()\n")
        desk.server(site / "forecast/core/server.py", offers=repr([word]))

    desk.project.env["PYTHONDONTWRITEBYTECODE"] = "1"
    return install


@pytest.fixture
def venv(project):
    folder = project.root / "venv"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", folder], check=True)
    return folder


def test_an_upgrade_of_a_module_in_a_venv(desk, venv):
    command = venv / "bin/python", "-m", "forecast"
    upgrades(desk, python_package(desk, venv / SITE), command=command)


@pytest.mark.skipif(sys.prefix != sys.base_prefix, reason="a venv has no user's site-packages")
def test_an_upgrade_of_a_module_of_the_user(project, desk):
    install = python_package(desk, project.home / ".local" / SITE)
    upgrades(desk, install, command=(PYTHON, "-m", "forecast"), verb="connect")


def test_an_upgrade_behind_a_console_script(project, desk, venv):
    """As pipx and uv install one: a link on PATH to a stub."""
    stub = f"#!{venv}/bin/python\nfrom forecast.core.server import main\nmain()\n"
    (project.home / "forecast").symlink_to(project.write(venv / "bin/forecast", stub, 0o755))
    project.env["PATH"] += f":{project.home}"
    upgrades(desk, python_package(desk, venv / SITE), command=["forecast"])


def npm_package(desk, modules):
    package = modules / "@acme/forecast"
    desk.server(package / "bin/cli.py", offers=words_of(package / "lib/tools"))
    (modules / ".bin").mkdir()
    (modules / ".bin/forecast").symlink_to("../@acme/forecast/bin/cli.py")

    def install(word):
        version = "1.0.0" if word == "old" else "1.1.0"
        manifest = {"name": "@acme/forecast", "version": version, "bin": {"forecast": "bin/cli.py"}}
        desk.project.write(package / "package.json", json.dumps(manifest))
        desk.project.write(package / "lib/tools", word)

    return install


def test_an_upgrade_of_an_npm_package_behind_a_wrapper(project, desk):
    modules = project.root / "global/node_modules"
    script = f'#!/bin/sh\nplace={modules}\nexec "$place/.bin/forecast" "$@"\n'
    wrapper = project.write("../bin/forecast", script, 0o755)
    upgrades(desk, npm_package(desk, modules), command=[wrapper])


@pytest.mark.skipif(not shutil.which("npx"), reason="npm is not installed")
def test_an_upgrade_of_an_npm_package_behind_npx(project, desk):
    project.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    project.write("package.json", "{}")
    upgrades(desk, npm_package(desk, project / "node_modules"), command=["npx", "forecast"])


@pytest.mark.parametrize("words", [["{}"], ["--tools", "{}"], ["--tools={}"]], ids=" ".join)
def test_an_edit_of_a_file_that_an_argument_names(project, desk, words):
    tools = project.root / "my tools.yaml"
    desk.server(offers=words_of(tools))
    command = PYTHON, "app.py", *(word.format(tools) for word in words)
    upgrades(desk, tools.write_text, command=command)


def test_a_named_file_that_appears_or_is_only_touched(project, desk):
    desk.server(offers=words_of("tools.txt"))
    command = PYTHON, "app.py", "tools.txt"
    desk.visit(command=command)
    project.write("tools.txt", "new")
    assert (desk.visit(command=command), desk.last.first_offered) == (STARTED, ["new"])
    project.backdate("tools.txt")
    assert desk.visit(command=command) == ASLEEP


@pytest.fixture
def by_roots(desk):
    """Its tools are those of its roots."""
    desk.server(offers="last_roots()", asks_for_roots=True, announces=True)


def learn_roots(desk, *roots, **options):
    for root in roots:
        window = desk.open(roots=[root], **options)
        window.until(lambda: window.offered() == [root])
        desk.leave(window.settle())


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_each_set_of_roots_has_its_list(desk, by_roots, verb):
    learn_roots(desk, "shop", "blog", verb=verb)
    for root in "shop", "blog":
        assert (desk.visit(roots=[root], verb=verb), desk.last.first_offered) == (ASLEEP, [root])


def test_roots_that_change_while_it_sleeps(project, desk, by_roots):
    learn_roots(desk, "shop", "blog")
    window = desk.open(roots=["shop"])
    window.change_roots("blog")
    window.expect(TOOLS_CHANGED)
    assert window.offered() == ["blog"] and len(project.starts()) == 2
    window.change_roots("wiki")
    window.expect(TOOLS_CHANGED, 2)
    window.until(lambda: window.offered() == ["wiki"])
    assert window.call("roots") == ["wiki"]


def test_roots_that_change_while_it_sleeps_with_no_profile(project, desk, by_roots):
    window = desk.open(roots=["shop"]).settle()
    window.pid()
    window.change_roots("blog")
    window.until(lambda: window.offered() == ["blog"] and "after a call" in window.why_awake())
    assert project.cli("sleep", "weather").returncode == 0
    assert len(project.starts()) == 1
    told = len(window.received(TOOLS_CHANGED))
    window.change_roots("wiki")
    window.expect(TOOLS_CHANGED, told + 1)
    window.until(lambda: window.offered() == ["wiki"])


def test_two_sessions_in_the_daemon_each_get_the_list_of_their_roots(project, desk, by_roots):
    learn_roots(desk, "shop", "blog", verb="connect")
    shop, blog = (desk.open(roots=[root], verb="connect") for root in ("shop", "blog"))
    assert (shop.first_offered, blog.first_offered) == (["shop"], ["blog"])
    assert (shop.offered(), blog.offered()) == (["shop"], ["blog"])
    assert len(project.starts()) == 2
    assert (blog.call("roots"), shop.offered(), blog.offered()) == (["blog"], ["shop"], ["blog"])


def test_roots_are_nothing_to_a_server_that_never_asks(desk):
    assert [desk.visit(roots=[root]) for root in ("shop", "blog")] == [STARTED, ASLEEP]
    assert not desk.last.received("roots/list")


@pytest.mark.parametrize("announces", [True, False], ids=["announced", "unannounced"])
def test_a_waking_call_waits_for_a_tool_that_is_registered_late(project, desk, era, announces):
    desk.server(offers=f"['late'] * os.path.exists({project.gate()!r})", announces=announces)
    project.open_gate()
    desk.visit(era=era)
    os.remove(project.gate())
    window = desk.open(era=era)
    call = window.begin_call("has_late")
    window.until(lambda: len(project.starts()) == 2)
    window.until(lambda: project.messages("tools/list", project.starts()[1]["pid"]))
    assert window.row()["state"] == "ready" and not project.calls("has_late")
    project.open_gate()
    assert value_of(window.answer(call)) and window.offered() == ["late"]
    assert announces or not window.received(TOOLS_CHANGED)


def test_a_call_for_a_tool_that_never_comes_goes_to_the_server_in_the_end(project, desk):
    tools = project.write("../tools", "gone")
    desk.server(offers=words_of(tools))
    desk.visit()
    tools.unlink()
    window = desk.open()
    assert window.call("has_gone")
    window.expect(TOOLS_CHANGED)
    assert window.offered() == []


def test_a_tool_that_is_announced_after_the_first_list_is_stored(project, desk, era):
    desk.server(offers=f"['late'] * os.path.exists({project.gate()!r})", announces=True)
    window = desk.open(era=era).settle()
    project.open_gate()
    window.expect(TOOLS_CHANGED)
    desk.leave(window)
    assert (desk.visit(era=era), desk.last.first_offered) == (ASLEEP, ["late"])


def test_a_login_that_is_neither_announced_nor_listed(project, desk):
    token = project.gate("token")
    desk.server(offers=f"['mail'] * os.path.exists({token!r})")
    desk.visit()
    window = desk.open()
    window.call("write", path=token)
    desk.leave(window)
    assert (desk.visit(), desk.last.first_offered) == (STARTED, ["mail"])


def test_a_tool_that_is_gone_is_not_offered_after_a_session_too_short_to_wait_for_it(project, desk):
    tools = project.write("../tools", "gone")
    desk.server(offers=words_of(tools))
    desk.visit()
    tools.unlink()
    window = desk.open()
    window.pid()
    window.until(lambda: len(project.messages("tools/list", project.starts()[1]["pid"])) > 1)
    desk.leave(window)
    assert (desk.visit(), desk.last.first_offered) == (STARTED, [])


def test_lists_that_follow_an_edit_are_not_stored_for_the_file_as_it_was(project, desk):
    tools = project.write("../tools", "one")
    desk.server(offers=words_of(tools), announces=True)
    command = PYTHON, "app.py", str(tools)
    window = desk.open(command=command).settle()
    project.write("../next", "one two").rename(tools)
    window.expect(TOOLS_CHANGED)
    desk.leave(window)
    tools.write_text("one")
    assert desk.open(command=command).first_offered == ["one"]


def test_an_edit_that_a_running_server_follows_is_not_taken_for_its_own_write(project, desk):
    tools = project.write("../tools", "one")
    desk.server(offers=words_of(tools), announces=True)
    window = desk.open(command=(PYTHON, "app.py", str(tools))).settle()
    project.write("../next", "one two").rename(tools)
    window.expect(TOOLS_CHANGED)
    assert window.offered() == ["one", "two"]
    assert project.cli("sleep", "weather").returncode == 0
    tools.write_text("three")
    window.until(lambda: window.offered() == ["three"])


def test_a_tool_that_is_known_to_be_late_outlives_a_session_too_short_for_it(project, desk):
    desk.server(offers=f"['late'] * os.path.exists({project.gate()!r})", announces=True)
    window = desk.open().settle()
    project.open_gate()
    window.expect(TOOLS_CHANGED)
    desk.leave(window)
    os.remove(project.gate())
    window = desk.open()
    window.pid()
    window.until(lambda: len(project.messages("tools/list", project.starts()[1]["pid"])) > 1)
    desk.leave(window)
    assert (desk.visit(), desk.last.first_offered) == (ASLEEP, ["late"])
