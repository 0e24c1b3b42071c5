#include "mcpvisor/config/arguments.hpp"

#include <doctest/doctest.h>

#include <array>

#include "config_fixture.hpp"

namespace mcpvisor::config {
namespace {

Strings typed(std::string_view line) {
    const auto words = split(line, " ");
    return {words.begin(), words.end()};
}

Arguments read_run(std::string_view line) {
    return read_arguments(run_syntax(), typed(line));
}

std::string without(std::string_view line, const std::vector<std::string_view>& flags) {
    Strings words;
    for (const auto& word : without_options(typed(line), read_run(line), flags)) {
        words.push_back(word.value_or("_"));
    }
    return join(words, " ");
}

TEST_CASE("an option is read in each of its spellings") {
    for (const auto* line : {"-q --watch a", "--watch=a --quiet", "-qw a", "-qwa", "-wa -q"}) {
        CAPTURE(line);
        const auto arguments = read_run(line);
        CHECK_FALSE(arguments.misuse);
        CHECK(arguments.has("--quiet"));
        CHECK(arguments.all("--watch") == Strings{"a"});
    }
    CHECK(read_run("-w=a -wq -w -qv -w --help").all("--watch") ==
          Strings{"=a", "q", "-qv", "--help"});
    CHECK(read_run("-- x -q -- y").command == typed("x -q -- y"));
    const auto named = read_arguments(connect_syntax(), typed("-c a - -cb"));
    CHECK(named.operands == Strings{"-"});
    CHECK(named.all("--config") == Strings{"a", "b"});
}

TEST_CASE("the first misuse is named, and the rest is still read") {
    const std::array refusals{
        testing::Refusal{"--wat a", "there is no option --wat; see mcpvisor run --help"},
        testing::Refusal{"--wtach=a", "there is no option --wtach (did you mean --watch?)"},
        testing::Refusal{"-qx", "there is no option -x"},
        testing::Refusal{"-q-", "there is no option -q-"},
        testing::Refusal{"--help=a", "there is no option --help"},
        testing::Refusal{"--lazy=1", "--lazy takes no value"},
        testing::Refusal{"--watch=", "--watch needs a value: --watch PATH"},
        testing::Refusal{"-w -q", "--watch needs a value"},
        testing::Refusal{"-w a b", "'b' was not expected: --watch takes one value at a time"},
        testing::Refusal{"--bogus --help", "there is no option --bogus"},
    };
    for (const auto& [line, words] : refusals) {
        CAPTURE(line);
        const auto arguments = read_run(line + " --dev --nonsense -- x");
        REQUIRE(arguments.misuse);
        CHECK(contains(arguments.misuse->text(), words));
        CHECK_FALSE(arguments.wants_help);
        CHECK(arguments.has("--dev"));
    }
    CHECK(contains(read_run("node x.js").misuse->cause, "mcpvisor run -- node …"));
    CHECK(read_run("-qh --bogus").wants_help);
    CHECK_FALSE(read_run("-qh --bogus").misuse);
    CHECK(read_run("--bogus -qw").unfinished->flag == "--watch");
    CHECK_FALSE(read_run("-w --").unfinished);
}

TEST_CASE("an option is taken out of just the words that it covers") {
    CHECK(without("-qw a --lazy -- x -w b", {"--watch"}) == "-q _ --lazy -- x -w b");
    CHECK(without("-qvwa -wb --watch=c --watch d", {"--watch"}) == "-qv _ _ _ _");
    CHECK(without("-qvw a", {"--quiet"}) == "-vw a");
    CHECK(without("-qvw a", {"--quiet", "--verbose", "--watch"}) == "_ _");
    CHECK(without("--name=--lazy --lazy", {"--lazy"}) == "--name=--lazy _");
}

}  // namespace
}  // namespace mcpvisor::config
