"""What has changed without effect no longer makes a miss, and a secret always does."""

import os
import uuid

import pytest

from client import LEGACY, MODERN
from project import MCPVISOR, PYTHON
from sleeping import ASLEEP, CHECKED, STARTED
from waiting import until
from web import Endpoint, request

LEARNT = [STARTED, STARTED, CHECKED]


@pytest.mark.parametrize("verb, era", [("run", MODERN), ("connect", LEGACY)])
def test_a_variable_that_had_no_effect_is_guessed_at_and_in_the_end_ignored(desk, verb, era):
    fates = desk.visits("TAB", "abcdef", verb=verb, era=era)
    assert fates[:3] == LEARNT and fates[-1] == ASLEEP and STARTED not in fates[2:]
    assert desk.visit(verb=verb, era=era) == ASLEEP  # nor does its absence matter


def test_whatever_differs_for_the_first_time_starts_it(desk):
    assert desk.visits("TAB", "abc") == LEARNT
    assert desk.visit(env={"TAB": "d", "REGION": "north"}) == STARTED
    assert desk.visit(env={"TAB": "e"}, cwd=desk.checkout("other")) == STARTED


def test_status_blames_only_what_is_new_and_gives_no_advice(desk):
    desk.visits("TAB", "ab")
    window = desk.open(env={"TAB": "c", "REGION": "north"})
    assert "REGION" in window.why_awake() and "TAB" not in window.why_awake()
    assert "drop" not in desk.project.cli("status").stdout + window.stderr


def test_a_variable_that_had_an_effect_always_matters(desk):
    desk.server(offers="[ENV['REGION']]")
    for region, fate in zip("abcab", [STARTED] * 3 + [ASLEEP] * 2):
        assert (desk.visit(env={"REGION": region}), desk.last.first_offered) == (fate, [region])


def test_a_proof_is_for_one_command(desk):
    desk.visits("TAB", "ab")
    assert desk.visits("TAB", "cd", command=(PYTHON, "app.py", "other")) == [STARTED, STARTED]


def test_a_watched_project_in_other_checkouts(desk):
    """The folder is always checked, however often it has had no effect."""
    fates = [desk.visit(cwd=desk.checkout(name)) for name in "abcdef"]
    assert fates == LEARNT + [CHECKED] * 3
    assert desk.visit(cwd=desk.checkout("f")) == ASLEEP
    branch = desk.checkout("branch")
    desk.server(branch / "app.py", offers="['feature']")
    assert (desk.visit(cwd=branch), desk.last.first_offered) == (STARTED, ["feature"])


def test_a_folder_that_had_an_effect_always_matters(desk):
    desk.server(offers="[os.path.basename(os.getcwd())]")
    for name in "abc":
        assert (desk.visit(cwd=desk.checkout(name)), desk.last.first_offered) == (STARTED, [name])


@pytest.mark.parametrize("word", ["{}", "--root={}/src"])
def test_the_workspace_as_an_argument(project, desk, word):
    folders = [desk.checkout(name) for name in "abc"]
    fates = [
        desk.visit("--no-watch", cwd=cwd, command=(PYTHON, project / "app.py", word.format(cwd)))
        for cwd in folders
    ]
    assert fates == LEARNT


def test_a_named_file_that_had_no_effect(project, desk):
    fates = []
    for text in "abc":
        project.write("notes.db", text)
        fates.append(desk.visit(command=(PYTHON, "app.py", "notes.db")))
    assert fates == LEARNT


def test_an_edit_of_the_dotenv_in_its_folder(project, desk):
    desk.server(offers="names_in('.env')")
    for word in "ab":
        project.write(".env", word)
        assert (desk.visit(), desk.last.first_offered) == (STARTED, [word])


def test_roots_that_had_no_effect(desk):
    desk.server(asks_for_roots=True)
    assert [desk.visit(roots=[root]) for root in "abc"] == LEARNT
    assert desk.open(roots=["d"]).call("roots") == ["d"]


def test_under_serve_and_over_http(project, daemon, desk):
    def serve(tab):
        daemon.configure(a=daemon.entry(lazy=True, env={"TAB": tab}))
        words = "serve", "-c", daemon.config, "--http", "0"
        program = project.launch(MCPVISOR, *words, env={"MCPVISOR_TOKEN": "t"})
        session = Endpoint(program, "/mcp/a", "t").open_session()
        assert "result" in session.post(request("tools/list")).answer()
        return program

    desk.server(start_gate=project.gate())
    project.open_gate()
    for tab in "ab":
        program = serve(tab)
        until(lambda: "sleeps in" in daemon.row()["notAsleep"])
        project.cli("shutdown")
        program.wait()
    (project.root / "gate").unlink()
    serve("c")
    until(lambda: "differed in TAB" in (daemon.row()["notAsleep"] or ""))
    project.open_gate()
    until(lambda: daemon.row()["asleep"])


@pytest.mark.parametrize(
    "name, make",
    [
        ("SSH_AUTH_SOCK", "/tmp/ssh-{0.hex:.12}/agent.4711".format),
        ("AGENT_SESSION", str),
        ("DIRENV_DIFF", "eJx{0.hex}Kx2Vm9Tb4Lw8Hs3N".format),
    ],
    ids=["ssh-agent", "uuid", "direnv"],
)
def test_what_only_looks_like_a_secret(desk, name, make):
    assert desk.visits(name, [make(uuid.UUID(UUID % n)) for n in range(3)]) == LEARNT


UUID = "%d7c1e0b4-9f3a-4d52-8b6e-a1f09c3d72e5"
TOKENS = [f"q7Zr{n}Kx2Vm9Tb4Lw8Hs3Nd6Yp1Gc5Fj" for n in range(4)]
SECRETS = {
    "API_KEY": "{:.6}",
    "DB_PASSWORD": "{:.6}",
    "DATABASE_URL": "postgres://me:{:.6}@localhost/shop",
    "ENDPOINT": "https://localhost/v1?token={}",
    "SERVER_URL": "https://mcp.example.org/s/{}/mcp",
    "GITHUB": "ghp_{}",
    "CONNECTION": "Server=localhost;User Id=me;Password={:.6};",
    "ACCOUNT": "{}",
}


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_always_starts_it_and_is_never_stored(desk, name):
    values = [SECRETS[name].format(token) for token in TOKENS[:3]]
    assert desk.visits(name, [*values, None, values[0]]) == [STARTED] * 4 + [ASLEEP]
    assert not any(token[:6].encode() in desk.stored() for token in TOKENS)


def test_one_token_never_gets_the_list_of_another(desk):
    """Not even after tokens have had equal lists, or beside what has proved harmless."""
    desk.server(offers=f"['admin'] * (ENV['API_KEY'] == {TOKENS[2]!r})")
    for tab, token in zip("abcdefg", (0, 0, 1, 2, 3, 0, 2)):
        desk.visit(env={"TAB": tab, "API_KEY": TOKENS[token]})
        assert desk.last.first_offered == ["admin"] * (token == 2)


def test_two_tokens_at_once_in_the_daemon(desk):
    desk.server(offers="['admin'] * (ENV['API_KEY'] == 'boss')")
    for _ in range(2):
        windows = [desk.open(verb="connect", env={"API_KEY": key}) for key in ("boss", "intern")]
        assert [window.first_offered for window in windows] == [["admin"], []]
        assert [window.finish() for window in windows] == [0, 0]
        until(lambda: not desk.daemon.rows())
    assert len(desk.project.starts()) == 2


@pytest.mark.parametrize("words", [["--env-file", "vars"], [".env.local"]], ids=" ".join)
def test_a_named_file_of_secrets_always_starts_it(project, desk, words):
    for token in TOKENS[:3]:
        project.write(words[-1], f"API_KEY={token}\n")
        assert desk.visit(command=(PYTHON, "app.py", *words)) == STARTED
    assert not any(token.encode() in desk.stored() for token in TOKENS)


def test_a_secret_in_an_argument(desk):
    for token in TOKENS[:3]:
        assert desk.visit(command=(PYTHON, "app.py", "--api-key", token)) == STARTED
    assert not any(token.encode() in desk.stored() for token in TOKENS)


@pytest.mark.parametrize(
    "text",
    [
        '{"apiKey": "%.6s"}',
        "db:\n  password: %.6s  # of app\n",
        "- token: %.6s\r\n",
        "GH_TOKEN = %.6s\n",
        '{"accounts": ["ghp_%s"]}',
        "ghp_%s\n",
        "ghp_%s: admin\n",
        "--token %s\n",
        "//registry.example/:_authToken=%s\n",
    ],
)
def test_a_secret_in_a_named_config_file_always_starts_it(project, desk, text):
    for token in TOKENS[:3]:
        project.write("settings", text % token)
        assert desk.visit(command=(PYTHON, "app.py", "--config", "settings")) == STARTED


@pytest.mark.parametrize(
    "text",
    [
        "# Stripe API key: description\n",
        "primary_key: name\n",
        'sort_key = "name"\n',
        '{\n  "auth": "object",\n  "port": 1\n}',
    ],
)
def test_a_word_in_a_config_file_that_is_no_secret_may_be_in_a_list(project, desk, text):
    project.write("settings", text)
    desk.server(offers="['description', 'name', 'object']")
    command = PYTHON, "app.py", "--config", "settings"
    assert [desk.visit(command=command) for _ in "12"] == [STARTED, ASLEEP]


def test_the_ids_in_a_log_are_no_secrets(project, desk):
    visits = []
    for token in TOKENS[:3]:
        project.write("../app.log", f"auth: {token}\n")
        visits.append(desk.visit(command=(PYTHON, "app.py", "--log", "../app.log")))
    assert visits == [STARTED, STARTED, CHECKED]


def test_a_secret_in_the_folders_env_file_always_starts_it(project, desk):
    for token in TOKENS[:3]:
        project.write(".env", f"API_TOKEN={token}\n")
        assert desk.visit("--no-watch") == STARTED


def test_a_list_that_quotes_a_secret_from_a_named_file_is_not_stored(project, desk):
    desk.server(offers="['marzipan']")
    project.write("prod.env", "DB_PASSWORD=marzipan\n")
    assert desk.visit(command=(PYTHON, "app.py", "--env-file", "prod.env")) == STARTED
    assert b"marzipan" not in desk.stored()


def test_a_password_from_the_examples_is_only_a_word(project, desk):
    desk.server(offers="['postgres']")
    assert desk.visits("DATABASE_URL", ["postgres://me:postgres@db/a"] * 2) == [STARTED, ASLEEP]


@pytest.mark.parametrize("folder", ["{home}", "~", "{relative}"])
def test_a_file_of_credentials_that_a_variable_names(project, desk, folder):
    file = project.home / "account.json"
    folder = folder.format(
        home=project.home, relative=os.path.relpath(project.home, project.folder)
    )
    desk.server(offers=f"names_in({str(file)!r})")
    for account in "abc":
        file.write_text(account)
        env = {"GOOGLE_APPLICATION_CREDENTIALS": f"{folder}/account.json"}
        assert (desk.visit(env=env), desk.last.first_offered) == (STARTED, [account])
