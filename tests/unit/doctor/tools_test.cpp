#include <doctest/doctest.h>

#include "doctor/probe.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::doctor {
namespace {

std::string tool_called(std::string_view name) {
    return json::with(R"({"inputSchema":{"type":"object"}})", {"name"}, json::quote(name));
}

std::string tool_with(json::Path path, std::string_view value) {
    return json::with(tool_called("a"), path, value);
}

std::string tool_taking(std::string_view schema) {
    return tool_with({"inputSchema", "properties", "x"}, schema);
}

/// The cause of its one finding, which is a problem.
std::string problem_of(const std::string& tool, mcp::Era era = mcp::Era::legacy) {
    CAPTURE(tool);
    const auto findings = judge_tools({tool}, era);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].weight == Weight::problem);
    return findings[0].cause;
}

TEST_CASE("a tool's name is a problem if MCP rules it out, and a warning if only clients do") {
    for (const std::string& name : Strings{"", "a b", "a/b", "é", std::string(129, 'a')}) {
        CHECK(contains(problem_of(tool_called(name)), "has a name"));
    }
    for (const std::string& name : Strings{"a.b", std::string(65, 'a')}) {
        CHECK(judge_tools({tool_called(name)}, {}).at(0).weight == Weight::warning);
    }
    CHECK(judge_tools(
              {tool_called("A-1_b"), tool_called("a-1_b"), tool_called(std::string(64, 'a'))}, {})
              .empty());
}

TEST_CASE("a rule makes one finding, however many tools break it") {
    const auto findings =
        judge_tools({tool_called("a!"), tool_called("b!"), tool_called("b!")}, {});
    REQUIRE(findings.size() == 2);
    CHECK(findings[0].cause.starts_with("its tool 'a!'"));
    CHECK(findings[0].cause.ends_with("(also b!)"));
    CHECK(contains(findings[1].cause, "'b!' is listed more than once"));
}

TEST_CASE("what a client's SDK or API refuses in a tool is a problem") {
    CHECK(contains(problem_of(tool_with({"inputSchema"}, "{}")), R"(lacks "type": "object")"));
    CHECK(contains(problem_of(tool_with({"description"}, "null")), "null as its description"));
    CHECK(contains(problem_of(tool_with({"annotations", "readOnlyHint"}, R"("yes")")),
                   "readOnlyHint"));
    CHECK(contains(problem_of(tool_with({"inputSchema", "oneOf"}, "[{}]")), "oneOf at the top"));
    CHECK(contains(problem_of(tool_with({"inputSchema", "properties", "$top"}, "{}")), "'$top'"));
    CHECK(contains(problem_of(tool_taking(R"({"anyOf":[{},{"type":"array"}]})")),
                   "without items at inputSchema.properties.x.anyOf[1]"));
}

TEST_CASE("the shapes inside a tool's fields are checked too") {
    CHECK(contains(problem_of(tool_with({"icons"}, R"(["a.png"])")), "as its icons[0];"));
    CHECK(contains(problem_of(tool_with({"icons"}, "[{}]")), "lacks src in its icons[0]"));
    CHECK(contains(problem_of(tool_with({"icons"}, R"([{"src":"a","sizes":[48]}])")),
                   "48 as its icons[0].sizes[0]"));
    for (const auto* support : {"true", R"("always")"}) {
        CHECK(contains(problem_of(tool_with({"execution", "taskSupport"}, support)),
                       "execution.taskSupport"));
    }
    CHECK(judge_tools({json::with(tool_with({"icons"}, R"([{"src":"a","theme":"dark"}])"),
                                  {"execution", "taskSupport"}, R"("optional")")},
                      {})
              .empty());
}

TEST_CASE("an outputSchema must be one that the SDK can compile") {
    const auto returning = [](std::string_view key, std::string_view text) {
        return json::with(tool_with({"outputSchema"}, R"({"type":"object"})"),
                          {"outputSchema", "properties", "x", key}, json::quote(text));
    };
    CHECK(contains(problem_of(returning("$ref", "Foo")), "properties.x.$ref"));
    CHECK(judge_tools({returning("$ref", "#")}, {}).empty());
    for (const auto* pattern : {"(?P<x>a)", "(?i)a", R"(a\Z)", R"(a\-b)", R"([\_])"}) {
        CHECK(contains(problem_of(returning("pattern", pattern)), "properties.x.pattern"));
    }
    for (const auto* pattern : {"(?<x>a)(?:b)(?!c)", R"(\(?P[(?P\-]\\Z)", R"(^\p{L}\d\.\/$)"}) {
        CHECK_MESSAGE(judge_tools({returning("pattern", pattern)}, {}).empty(), pattern);
    }
    CHECK(judge_tools({tool_taking(R"x({"pattern":"(?P<x>a)"})x")}, {}).empty());
}

TEST_CASE("the fix for a tuple is one that its author can make") {
    const auto findings = judge_tools({tool_taking(R"({"type":"array","prefixItems":[{}]})")}, {});
    CHECK(contains(findings.at(0).fix, "a list in place of a tuple"));
}

TEST_CASE("what the SDK refuses in an answer is a problem") {
    using mcp::Method;
    const std::string sound = R"({"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2024-11-05",
        "capabilities":{"tools":{"listChanged":true},"experimental":{"tools":{"listChanged":1}},
        "own":null},"serverInfo":{"name":"a","version":"1"},"nextCursor":"a"}})";
    CHECK(judge_answer(sound, Method::initialize).empty());
    CHECK(judge_answer(sound, Method::list_tools).empty());
    const auto cause = [&](json::Path path, std::string_view value,
                           Method method = Method::initialize) {
        const auto findings = judge_answer(json::with(sound, path, value), method);
        REQUIRE(findings.size() == 1);
        CHECK(findings[0].weight == Weight::problem);
        return findings[0].cause;
    };
    CHECK(contains(cause({"result", "nextCursor"}, "null", Method::list_tools),
                   "tools/list has null as its nextCursor"));
    CHECK(contains(cause({"result", "instructions"}, "null"), "null as its instructions"));
    CHECK(contains(cause({"result", "serverInfo", "title"}, "null"), "serverInfo.title"));
    CHECK(contains(cause({"result", "capabilities", "prompts"}, "null"), "capabilities.prompts"));
    CHECK(contains(cause({"result", "capabilities", "tools"}, "true"), "capabilities.tools"));
    CHECK(contains(cause({"result", "protocolVersion"}, R"("2099-01-01")"), "2099-01-01"));
    CHECK(contains(cause({"error"}, "null"), "'error' beside result"));
    CHECK(contains(cause({"x"}, "1"), "'x' beside result"));
}

TEST_CASE("the modern era allows more in a schema") {
    for (const auto& tool :
         {tool_with({"outputSchema"}, R"({"type":"array"})"), tool_taking("true")}) {
        CHECK(contains(problem_of(tool), "TypeScript SDK"));
        CHECK(judge_tools({tool}, mcp::Era::modern).empty());
    }
}

TEST_CASE("a schema that isn't one is a problem") {
    for (const auto* schema :
         {R"("string")", R"({"type":"str"})", R"({"type":[]})", R"({"type":["string",null]})",
          R"({"required":true})", R"({"required":[1]})", R"({"properties":[]})", R"({"enum":"a"})",
          R"({"exclusiveMinimum":true})", R"({"$ref":"#/$defs/gone"})", R"({"items":{"not":3}})"}) {
        CHECK(contains(problem_of(tool_taking(schema)), "not valid JSON Schema"));
    }
}

TEST_CASE("a sound schema has no finding, whatever its data and names look like") {
    for (const auto* schema :
         {"{}", R"({"type":["string","null"],"default":null})", R"({"type":"array","items":{}})",
          R"({"type":"array","items":[{},true]})", R"({"$ref":"#/properties/x"})",
          R"({"$ref":"#"})",
          R"({"properties":{"type":{},"required":{},"a b":true},"additionalProperties":false})",
          R"({"default":{"type":"array"},"examples":[{"type":7}],"x-own":{"type":"own"}})",
          R"({"oneOf":[{"const":1},{"enum":[2]}],"exclusiveMinimum":-1.5})"}) {
        CAPTURE(schema);
        CHECK(judge_tools({tool_taking(schema)}, mcp::Era::legacy).empty());
    }
    std::string deep = "{}";
    for (int level = 0; level < 500; ++level) {
        deep = json::with({}, {"not"}, deep);
    }
    CHECK(judge_tools({tool_taking(deep)}, mcp::Era::legacy).empty());
}

}  // namespace
}  // namespace mcpvisor::doctor
