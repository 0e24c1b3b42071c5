#include "adoption_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct TrialFixture : AdoptionFixture {
    Strings broken;
    Strings tried;

    TrialFixture() {
        request.fault_of = [this](const app::Invocation& invocation) {
            tried.push_back(invocation.program + " " + join(invocation.arguments, " "));
            return includes(broken, invocation.program)
                       ? std::optional(app::ProgramFault{{"it is broken", "fix it"}})
                       : std::nullopt;
        };
    }
};

TEST_CASE_FIXTURE(TrialFixture, "a prefix is tried as it will be written, with its variables") {
    request.options = {.given = {{"--lazy", ""}}};
    request.share = {"a"};
    adopt(with_entry(R"("command": "${HOME}/mcpvisor", "args": ["run", "-q", "--", "x"])"));
    CHECK(tried == Strings{"/home/ann/mcpvisor connect -q --lazy"});
}

TEST_CASE_FIXTURE(TrialFixture, "our own path stands in for a broken program, where it may") {
    broken = {"mcpvisor"};
    CHECK(contains(adopt(with_entry(R"("command": "x")")), R"("/bin/mcpvisor")"));
    CHECK(adoption.warnings == Strings{"it is broken, so the prefix names /bin/mcpvisor"});
    SUBCASE("not in a tracked file") {
        request.is_tracked = true;
    }
    SUBCASE("not if it is broken too") {
        broken.emplace_back("/bin/mcpvisor");
    }
    CHECK_THROWS_WITH(adopt(with_entry(R"("command": "x")")),
                      "/src/shop/.mcp.json is unchanged, since it is broken; fix it");
}

TEST_CASE_FIXTURE(TrialFixture, "a broken program that was chosen by hand blocks only its edit") {
    broken = {"./mcpvisor"};
    const auto text = beside_direct(R"("command": "./mcpvisor", "args": ["run", "--", "x"])");
    CHECK(contains(adopt(text), R"("--name", "c")"));
    CHECK(adoption.warnings == Strings{"it is broken; fix it"});
    request.options = {.given = {{"--lazy", ""}}};
    CHECK_THROWS_AS(adopt(text), Error);
}

}  // namespace
}  // namespace mcpvisor::testing
