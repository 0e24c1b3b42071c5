#include <doctest/doctest.h>

#include <deque>

#include "console/line.hpp"
#include "console/questions.hpp"
#include "mcpvisor/console/library.hpp"
#include "mcpvisor/console/manual_client.hpp"
#include "mcpvisor/console/render.hpp"
#include "relay_fixture.hpp"

namespace mcpvisor::console {
namespace {

using testing::Has;

Tools some_tools() {
    return {{"paint", R"({"name":"paint","description":"Paints.\nTwice.","inputSchema":{
        "required":["label"], "$defs":{"a/b[":{"type":"string"},"Colour":{"enum":["red","reed",7]},"Loop":{"$ref":"#/$defs/Loop"}},
        "properties":{
            "label":{"type":"string"}, "count":{"type":"integer"}, "ratio":{"type":"number"},
            "wet":{"type":"boolean"}, "colour":{"$ref":"#/$defs/Colour"}, "loop":{"$ref":"#/$defs/Loop"},
            "limit":{"anyOf":[{"type":"integer"},{"type":"null"}]}, "note":{"type":["string","null"]},
            "sizes":{"type":"array","items":{"type":"integer"}},
            "tags":{"type":"array","items":{"type":"string"}},
            "any":{"anyOf":[{},{"type":"null"}]}, "odd":{"$ref":"#/$defs/a~1b%5B"},
            "either":{"type":["string","array"]}, "pair":{"type":"array","prefixItems":[{"type":"string"},{"type":"integer"}]},
            "day":{"type":"string","anyOf":[{"format":"date"},{"pattern":"."}]},
            "rows":{"type":["array","null"],"items":{"type":"array"}}, "bare":{"properties":{}},
            "map":{"type":"object","patternProperties":{".":{"type":"string"}}},
            "at":{"type":"object","properties":{"x":{"type":"string"}}}}}})"},
            {"pause", R"({"name":"pause","inputSchema":{"additionalProperties":false}})"}};
}

std::string typed_line(std::string_view line, std::size_t tool = 0) {
    const auto tools = some_tools();
    try {
        return read_arguments(split_line(line), tools.at(tool).input());
    } catch (const Error& error) {
        CHECK(error.status() == ExitStatus::usage);
        return error.what();
    }
}

TEST_CASE("a value is typed by its schema") {
    const std::vector<std::pair<std::string_view, std::string_view>> cases{
        {"", "{}"},
        {"label=007", R"({"label":"007"})"},
        {"label=true", R"({"label":"true"})"},
        {"label=", R"({"label":""})"},
        {"label=a=b", R"({"label":"a=b"})"},
        {R"(label={"a": 1})", R"({"label":"{\"a\": 1}"})"},
        {R"(label="two words")", R"({"label":"two words"})"},
        {R"(label='a\b')", R"({"label":"a\\b"})"},
        {"count=-12345678901234567890", R"({"count":-12345678901234567890})"},
        {"ratio=2", R"({"ratio":2})"},
        {"wet=false", R"({"wet":false})"},
        {"colour=7", R"({"colour":7})"},
        {"limit=null", R"({"limit":null})"},
        {"limit=3", R"({"limit":3})"},
        {"note=3", R"({"note":"3"})"},
        {"loop=3", R"({"loop":3})"},
        {"sizes=[1, 2]", R"({"sizes":[1,2]})"},
        {"sizes=1 sizes=2", R"({"sizes":[1,2]})"},
        {"tags=1", R"({"tags":["1"]})"},
        {"at.x=1", R"({"at":{"x":"1"}})"},
        {"day=5", R"({"day":"5"})"},
        {"rows=null", R"({"rows":null})"},
        {"any=5", R"({"any":5})"},
        {"any=hi", R"({"any":"hi"})"},
        {"odd=12", R"({"odd":"12"})"},
        {"either=a either=b", R"({"either":["a","b"]})"},
        {"pair=1 pair=2", R"({"pair":["1",2]})"},
        {"rows=[1,2] rows=[3]", R"({"rows":[[1,2],[3]]})"},
        {"bare.z=1", R"({"bare":{"z":1}})"},
        {"map.k=1", R"({"map":{"k":"1"}})"},
        {"ratio=-.5", R"({"ratio":-0.5})"},
        {"count=+1", R"({"count":1})"},
        {"label:=1", R"({"label":1})"},
        {"unlisted=NaN", R"({"unlisted":"NaN"})"},
        {"{\"a\":\n [1, {}]}", R"({"a":[1,{}]})"},
    };
    for (const auto& [line, wanted] : cases) {
        CHECK(typed_line(line) == std::string(wanted));
    }
}

TEST_CASE("a slip in the arguments is named") {
    CHECK(typed_line("count=1.5") == "count takes an integer, and '1.5' isn't one");
    CHECK(typed_line("wet=yes") == Has{"wet takes a boolean"});
    CHECK(typed_line("sizes=x") == Has{"sizes takes an integer each time"});
    CHECK(typed_line("count=1 count=2") == Has{"twice"});
    CHECK(typed_line(R"(tags=["a"] tags=["b"])") == Has{"twice"});
    CHECK(typed_line("wet=+true") == Has{"takes a boolean"});
    CHECK(typed_line("lable=x") == Has{"did you mean 'label'"});
    CHECK(typed_line("x=1", 1) == Has{"takes none"});
    CHECK(typed_line("label:=x") == Has{"takes JSON"});
    CHECK(typed_line("Oslo") == Has{"'Oslo' is neither"});
    CHECK(typed_line("label='a") == Has{"left open"});
    for (const auto* text : {R"({"a": })", R"({"a":"\d"})", R"({"a":NaN})", "[1]"}) {
        CHECK(typed_line(text) == Has{"not a JSON object"});
    }
}

TEST_CASE("completion offers tools, then unused arguments, then their choices") {
    const auto after = [](std::string_view text) {
        return complete(text, some_tools(), {":quit"});
    };
    CHECK(after("").candidates == Strings{":quit", "paint", "pause"});
    CHECK(after("p").addition == "a");
    CHECK(after(":tools pai").addition == "nt ");
    CHECK(after("tools pai").addition == "nt ");
    CHECK(after("pai").addition == "nt ");
    CHECK(after("paint la").addition == "bel=");
    CHECK(after("paint count=1 co").addition == "lour=");
    CHECK(after("paint colour=r").candidates == Strings{"colour=red", "colour=reed"});
    CHECK(after("paint wet=t").addition == "rue ");
    CHECK(after("paint label='a").candidates.empty());
    CHECK(complete("a", {{"a\x1b[2J", "{}"}}, {}).candidates.empty());
}

TEST_CASE("a changed tool comes with the lines that differ") {
    const auto tool = [](const std::string& words, const std::string& argument) {
        return Tools{{"a", R"({"description":"Same.\n)" + words +
                               R"(","inputSchema":{"properties":{"b":{"description":")" + argument +
                               R"("}}}})"}};
    };
    CHECK(compare(tool("Old.", "x"), tool("New\\u0007", "y")) ==
          "changed a [b=<any>]\n  - Old.\n  - x\n  + New\\x07\n  + y\n");
    CHECK(compare_lines("title\n", "a\nb\n", "a\nb\n").empty());
    CHECK(compare_lines("title\n", "a\nb\nc\n", "b\nc\na\n") == "title\n  - a\n  + a\n");
    CHECK(compare_lines("title\n", "a\n", "a\na\n") == "title\n  + a\n");
}

TEST_CASE("a change that a tool's description doesn't show comes with its path") {
    const std::string old = R"({"inputSchema":{"properties":{"b":{"type":"object"}}}})";
    const auto change = [&](const std::string& now) { return compare({{"a", old}}, {{"a", now}}); };
    CHECK(
        change(json::with(old, {"inputSchema", "properties", "b", "properties", "c", "description"},
                          R"("x")"))
            .ends_with("]\n  + inputSchema.properties.b.properties.c.description: \"x\"\n"));
    CHECK(change(json::with(json::with(old, {"title"}, R"("T")"), {"description"}, R"("New.")"))
              .ends_with("]\n  + New.\n  + title: \"T\"\n"));
    CHECK(
        change(json::with(old, {"inputSchema", "properties", "b", "type"}, R"(["object","null"])"))
            .ends_with("  + inputSchema.properties.b.type: [\"object\",\"null\"]\n"));
}

TEST_CASE("a greeting of either era is shown as text") {
    CHECK(render_greeting(
              R"({"protocolVersion":"2025-11-25","serverInfo":{"name":"a\nb","version":"1"},
        "capabilities":{"tools":{"listChanged":false},"resources":{"subscribe":true}}})") ==
          "server: a\\x0ab 1\nprotocol: 2025-11-25\ncapabilities: tools, resources (subscribe)\n"
          "instructions: none\n");
    CHECK(render_greeting(R"({"supportedVersions":["2026-07-28"],"instructions":"One.\nTwo.",
        "_meta":{"io.modelcontextprotocol/serverInfo":{"name":"a","version":"2"}}})") ==
          "server: a 2\nprotocol: 2026-07-28\ncapabilities: none\ninstructions:\n    One.\n    "
          "Two.\n");
}

TEST_CASE("two lists are compared by name") {
    auto tools = some_tools();
    CHECK(compare(tools, {tools[1], tools[0]}).empty());
    const Tools next{{"pause", R"({"name":"pause"})"}, {"new\a", "{}"}};
    CHECK(compare(tools, next) ==
          "changed pause\n  - inputSchema.additionalProperties: false\n"
          "added   new\\x07\nremoved paint\n");
    CHECK(summarise(tools) == Has{"paint label=<string> [count=<integer>]", "[colour=red|reed|7]",
                                  "[tags=<string>...]", "\n    Paints.\npause\n"});
}

TEST_CASE("a result is shown as text that can't steer a terminal") {
    CHECK(render_result(R"({"content":[{"type":"text","text":"a\r\n\n\u001b[2Jb"},
        {"type":"image","mimeType":"image/png","data":"AAAAAAAA"}],"structuredContent":{}})") ==
          "a\n\n\\x1b[2Jb\n[image, image/png, 6 B]\n{}\n");
    CHECK(render_result(R"({"content":[{"type":"text","text":"{\"a\": 1}"}],
        "structuredContent":{"a":1}})") == "{\"a\": 1}\n");
    CHECK(render_result(R"({"content":[],"structuredContent":{"a":[1,{}],"b":"},"}})") ==
          "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": \"},\"\n}\n");
}

/// Answers each request with the next of `script`.
struct Scripted : ManualClient::Channel {
    Scripted() = default;
    virtual ~Scripted() = default;

    void send(std::string_view line) override { sent.append(line).append("\n"); }
    void show(std::string_view /*text*/) override {}
    std::string answer(const Question& question) override { return answer_with(question, "a=1"); }
    std::string receive() override {
        if (script.empty()) {
            throw Error("silence");
        }
        const auto members = script.front();
        script.pop_front();
        return testing::Bench::expand("'id':" + std::to_string(++answers) + "," + members);
    }

    std::deque<std::string> script;
    std::string sent;
    int answers = 0;
    ManualClient client{*this};
};

TEST_CASE_FIXTURE(Scripted, "a list that goes in circles is an error") {
    script = {"'result':{}", "'result':{'nextCursor':'a'}", "'result':{'nextCursor':'a'}"};
    CHECK_THROWS_WITH_AS(client.list(), doctest::Contains("never ends"), Error);
}

TEST_CASE_FIXTURE(Scripted, "a server that refuses the handshake is called in the modern era") {
    script = {"'error':{'code':-32601}", "'result':{}",
              "'result':{'resultType':'input_required','requestState':'s'}",
              "'result':{'content':[]}"};
    CHECK(client.call("t", {}).json == R"({"content":[]})");
    CHECK(sent == Has{"initialize", "server/discover", "tools/call", "2026-07-28", "tools/call",
                      "requestState"});
}

TEST_CASE_FIXTURE(Scripted,
                  "a failed call is explained by the list, and a wait cut short cancels") {
    script = {"'result':{}", "'error':{'code':-32602}", "'result':{'tools':[{'name':'forecast'}]}"};
    CHECK(client.call("forcast", {}).advice == Has{"did you mean 'forecast'"});
    CHECK_THROWS_AS(client.call("forecast", {}), Error);
    CHECK(sent == Has{"notifications/cancelled", R"("requestId":4)"});
}

TEST_CASE("a template is filled in as RFC 6570 has it") {
    const std::string values = R"({"a":"x y","path":"/b/c","n":"1"})";
    CHECK(expand_template("s://{a}{+path}", values) == "s://x%20y/b/c");
    CHECK(expand_template("s://h{/a,n}{?n,gone,a}{#path}", values) ==
          "s://h/x%20y/1?n=1&a=x%20y#/b/c");
    CHECK(expand_template("s://h{?gone}{open", values) == "s://h{open");
    CHECK_THROWS_WITH_AS(expand_template("s://{gone}", values), doctest::Contains("gone="), Error);
}

TEST_CASE("a form is asked until each value is fit") {
    const Question form{"elicitation/create", R"({"message":"Who?","requestedSchema":{
        "required":["n"],"properties":{"n":{"type":"integer"},"d":{"type":"string","default":"x"},
        "skip":{"type":"string"},"l":{"type":"array","items":{"enum":["a","b"]}}}}})"};
    std::deque<std::string> typed;
    std::string told;
    const Person person{[&](std::string_view text) { told += text; },
                        [&](const auto&, const auto&) -> std::optional<std::string> {
                            if (typed.empty()) {
                                return std::nullopt;
                            }
                            auto line = typed.front();
                            typed.pop_front();
                            return line;
                        }};
    typed = {"", "many", "3", "", "", "c", "b, a"};
    CHECK(interview(form, person) ==
          R"({"action":"accept","content":{"d":"x","l":["b","a"],"n":3}})");
    CHECK(told == Has{"Who?", "it is required", "takes an integer", "choose from"});
    typed = {"3", ":decline"};
    CHECK(interview(form, person) == R"({"action":"decline"})");
    CHECK(interview(form, person) == R"({"action":"cancel"})");
    CHECK_THROWS_WITH_AS(answer_with(form, "d=y"), doctest::Contains("needs n="), Error);
}

TEST_CASE("a secret in a typed line is found however it is quoted") {
    for (const char* line :
         {"t password=hunter2", R"(t password="correct horse")", "t api_key='abcdef'",
          R"(t token:="abcdef")", R"(t {"token": "abcdef"})", "t password='open"}) {
        CHECK_MESSAGE(holds_secret(line, {}), line);
    }
    CHECK_FALSE(holds_secret(R"(forecast city='São Paulo' days:=3 {"a": 1})", {}));
}

}  // namespace
}  // namespace mcpvisor::console
