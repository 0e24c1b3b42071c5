"""Any server option through `adopt`."""

import pytest

from adopting import entry_in, launch_entry, succeed, track, write_config


@pytest.fixture
def config(project):
    return write_config(project, project.home / ".cursor/mcp.json", "notes", "other")


def options_in(file, name="notes"):
    words = entry_in(file, name)["args"]
    return " ".join(words[3 : words.index("--")])


def test_options_are_set_added_to_and_unset_and_an_undo_gives_the_original(project, config):
    original = config.read_text()
    for words, expected in [
        (["notes", config, "--", "--drop-env", "A", "--linger=1s"], "--drop-env A --linger 1s"),
        (
            ["notes", "--", "--drop-env", "B", "--linger", "2s"],
            "--drop-env A --drop-env B --linger 2s",
        ),
        (["notes", "--unset", "drop-env", "-w", "app.py"], "--linger 2s --watch app.py"),
        (["notes", "--", "--no-watch", "--ignore=-a"], "--linger 2s --no-watch --ignore=-a"),
    ]:
        succeed(project, "adopt", "-y", *words)
        assert options_in(config) == expected
    assert entry_in(config, "other")["args"] == ["app.py"]
    assert launch_entry(project, config, "notes").version()
    succeed(project, "adopt", "-y", "--undo", "--all")
    assert config.read_text() == original


def test_a_name_alone_reaches_every_file_that_has_it_adopted(project, config):
    files = [track(project, write_config(project, f"../{n}/.mcp.json", "notes")) for n in "ab"]
    succeed(project, "adopt", "-y", files[0])
    (project / "notes").mkdir()
    succeed(project, "adopt", "-y", "notes", "--", "--call-timeout", "2m", cwd=files[1].parent)
    assert options_in(config) == options_in(files[0]) == "--call-timeout 2m"
    assert "mcpvisor" not in files[1].read_text()


def test_options_go_to_the_server_that_is_shared(project, config):
    succeed(project, "adopt", "-y", "--share", "notes", config, "--", "--share", "single")
    assert entry_in(config, "notes")["args"][0] == "connect"
    assert options_in(config) == "--share single"
    assert entry_in(config, "other")["args"] == ["app.py"]


@pytest.mark.parametrize(
    "words, status, clue",
    [
        ("notes -- --call-timeot 2m", 2, "did you mean --call-timeout"),
        ("notes -- --call-timeout soon", 2, "--call-timeout: "),
        ("notes FILE -- --build make", 2, "notes would not start: build needs watch"),
        ("notes -- --name other", 2, "no option --name"),
        ("notes -- --lazy --", 2, "only server options"),
        ("notes --unset nothing", 2, "no option --nothing"),
        ("notes --undo -- --lazy", 2, "none of its options"),
        ("note -- --lazy", 4, "did you mean 'notes'"),
        ("--hook codex", 2, "only for claude-code"),
        ("--hook claude-code --build make", 2, "build needs watch"),
    ],
)
def test_a_refusal_changes_nothing(project, config, words, status, clue):
    original = config.read_text()
    done = project.cli("adopt", "-y", *words.replace("FILE", str(config)).split())
    assert (done.returncode, clue in done.stderr) == (status, True), done.stderr
    assert config.read_text() == original and [*project.home.iterdir()] == [config.parent]
