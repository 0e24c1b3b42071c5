#include "adoption_fixture.hpp"

namespace mcpvisor::testing {
namespace {

std::string with_options(const std::string& options, const std::string& more = "") {
    return AdoptionFixture::with_entry(R"("command": "mcpvisor", "args": ["run", )" + options +
                                       R"(, "--", "x", "--lazy"])" + more);
}

TEST_CASE_FIXTURE(AdoptionFixture, "a prefix in any spelling gets an option, and loses only that") {
    for (const std::string options :
         {R"("-qw", "dist")", R"("-qwdist")", R"("-vw", "dist", "-wsrc")", R"("--watch=--lazy")",
          R"("--name=-x", "--no-watch")", R"("-q", "--", "mcpvisor", "run", "-qw", "dist")"}) {
        CAPTURE(options);
        const auto written = with_options(options);
        request.options = {.removed = {"--lazy"}};
        CHECK(adopt(written) == written);
        REQUIRE(adoption.entries.at(0).state == adopt::EntryState::run);
        request.options = {.given = {{"--lazy", ""}}};
        CHECK(adopt(written) == with_options(options + R"(, "--lazy")"));
        CHECK(adoption.entries.at(0).definition.settings.lazy);
        CHECK(undo() == written);
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "an option that is as it is wanted keeps its spelling") {
    request.options = {.given = {{"--idle-stop", "1h"}}};
    const auto written = with_options(R"("--idle-stop=1h", "-q")");
    CHECK(adopt(written) == written);
}

TEST_CASE_FIXTURE(AdoptionFixture, "a short option counts as given, and the last name counts") {
    adopt(with_options(R"("-qw", "dist")", R"(, "watch": "dist")"));
    CHECK(adoption.warnings.empty());
    adopt(with_options(R"("--name", "a", "--name", "b")"));
    CHECK(contains(join(adoption.warnings, "\n"), "gives it another name"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "a prefix that run would refuse can still be undone") {
    write(request.file, with_options(R"("--of-a-later-release", "5", "--idle-stop", "soon")"));
    request.only = {"a"};
    CHECK(undo() == with_entry(R"("command": "x", "args": ["--lazy"])"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "no entry gets a second supervisor") {
    request.options = {.given = {{"--lazy", ""}}};
    for (const std::string line :
         {"npx -y mcpvisor run -- x", "npx mcpvisor@latest connect -- x",
          "env A=b mcpvisor run -- x", "pnpm dlx mcpvisor run -qw dist -- x",
          "sh -c 'cd a && npx -y mcpvisor run -- x'"}) {
        CAPTURE(line);
        const auto written = with_entry(R"("command": ")" + line + '"');
        CHECK(adopt(written) == written);
        CHECK(adoption.entries.at(0).state == adopt::EntryState::left);
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "a second supervisor that an entry has is named, and undone") {
    const std::string own = R"("-y", "mcpvisor", "run", "--", "x"])";
    const auto twice =
        with_entry(R"("command": "mcpvisor", "args": ["run", "--name", "a", "--", "npx", )" + own);
    CHECK(adopt(twice) == twice);
    CHECK(contains(join(adoption.warnings, "\n"), "two supervisors"));
    CHECK(undo() == with_entry(R"("command": "npx", "args": [)" + own));
}

}  // namespace
}  // namespace mcpvisor::testing
