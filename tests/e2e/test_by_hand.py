"""`resources` and `prompts`, and the answers that a command gives to a server's questions."""

import json

import pytest

from client import MODERN

LIBRARY = {
    "resources/list": {"resources": [{"uri": "note://one", "name": "One \x1b[2J"}]},
    "resources/templates/list": {"resourceTemplates": [{"uriTemplate": "note://{id}{?v}"}]},
    "prompts/list": {
        "prompts": [{"name": "plan", "arguments": [{"name": "zip", "required": True}]}]
    },
    "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": "go"}}]},
    "completion/complete": {"completion": {"values": ["0150", "0151"]}},
}
FORM = {
    "method": "elicitation/create",
    "params": {
        "message": "How old?",
        "requestedSchema": {"properties": {"age": {"type": "integer"}}, "required": ["age"]},
    },
}
SAMPLING = {"method": "sampling/createMessage", "params": {"messages": []}}


def output(project, *words):
    done = project.cli(words[0], "weather", *words[1:])
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_resources_and_prompts_are_listed_read_and_completed(project, era):
    project.server(results=LIBRARY)
    project.run(era=era)
    listed = output(project, "resources")
    assert "note://one\n    One \\x1b[2J\nnote://{id}{?v} id=<string> [v=<string>]" in listed
    assert json.loads(output(project, "prompts", "--json")) == LIBRARY["prompts/list"]
    assert output(project, "resources", "note://{id}{?v}", "id=a b", "v=2") == "1\n"
    assert project.messages("resources/read")[0]["params"]["uri"] == "note://a%20b?v=2"
    assert output(project, "prompts", "plan", "zip=150") == "user: go\n"
    assert project.messages("prompts/get")[0]["params"]["arguments"] == {"zip": "150"}
    assert output(project, "prompts", "plan", "zip=01", "--complete") == "zip=0150\nzip=0151\n"
    for words, fix in (["plan"], "needs zip="), (["plna"], "did you mean 'plan'"):
        done = project.cli("prompts", "weather", *words)
        assert done.returncode == 2 and fix in done.stderr


def test_blobs_are_saved_only_where_the_user_says(project):
    blobs = [{"uri": "file:///etc/x", "blob": text} for text in ("AAE=", "Ag==")]
    project.server(results={"resources/read": {"contents": blobs}})
    project.run()
    output(project, "resources", "x:y", "--save", "out.bin")
    assert [(project / name).read_bytes() for name in ("out.bin", "out-2.bin")] == [b"\0\1", b"\2"]
    again = project.cli("resources", "weather", "x:y", "--save", "out.bin")
    assert again.returncode == 1 and "out-2.bin" in again.stderr
    assert "no image" in project.cli("call", "weather", "whoami", "--save", "none").stderr


def test_a_call_answers_a_legacy_servers_questions_and_the_editor_hears_none(project):
    editor = project.run(capabilities={"elicitation": {}})
    editor.pid()
    heard = len(editor.messages)
    reply = json.loads(output(project, "call", "ask", json.dumps(FORM), "--answer", "age=7"))
    assert reply["result"] == {"action": "accept", "content": {"age": 7}}
    reply = json.loads(output(project, "call", "ask", json.dumps(SAMPLING), "--answer", "hi"))
    assert reply["result"]["content"]["text"] == "hi"
    assert "--answer" in output(project, "call", "ask", json.dumps(FORM))
    editor.pid()
    assert len(editor.messages) == heard + 1 and len(project.messages("initialize")) == 1


def test_a_call_answers_a_modern_servers_questions(project):
    project.run(era=MODERN)
    asked = json.dumps({"form": FORM, "model": SAMPLING, "where": {"method": "roots/list"}})
    flags = "--answer", "decline", "--answer", "hi", "--root", "/a b"
    got = json.loads(output(project, "call", "inquire", asked, *flags))
    assert (got["state"], got["form"]) == ("s", {"action": "decline"})
    assert got["where"] == {"roots": [{"uri": "file:///a%20b", "name": "a b"}]}
    assert got["model"]["content"]["text"] == "hi"


@pytest.mark.parametrize("flags,fix", [((), "--answer"), (("--answer", "age=x"), "an integer")])
def test_a_missing_or_bad_answer_fails_with_the_fix(project, flags, fix):
    project.run(era=MODERN)
    done = project.cli("call", "weather", "inquire", json.dumps({"form": FORM}), *flags)
    assert done.returncode != 0 and fix in done.stderr
