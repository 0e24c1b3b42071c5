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
