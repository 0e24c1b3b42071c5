#include "mcpvisor/base/wildcards.hpp"

#include <doctest/doctest.h>
#include <fnmatch.h>

#include <random>

#include "fake_disk.hpp"

namespace mcpvisor {
namespace {

TEST_CASE("wildcards match as fnmatch does") {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
    const auto some = [&](const Strings& pieces, unsigned fewest, unsigned most) {
        std::string text;
        for (auto count = fewest + (random() % (most - fewest + 1)); count > 0; --count) {
            text += pieces[random() % pieces.size()];
        }
        return text;
    };
    // Only what POSIX defines, since the systems differ on the rest.
    const Strings members{"a",         "b",         "1",         "*",
                          "?",         "/",         "a-c",       "0-9",
                          "A-b",       "[:alpha:]", "[:digit:]", "[:upper:]",
                          "[:punct:]", "[:space:]", "[:alnum:]", "[:xdigit:]"};
    const Strings letters{"a", "a", "b", "c", "B",  "1", ".", "/",
                          "-", "]", "[", "*", "\\", " ", "!"};
    int matches = 0;
    for (int round = 0; round < 50'000; ++round) {
        const auto set = [&] {
            return some({"[", "[!", "[]", "[!]"}, 1, 1) + some(members, 1, 2) +
                   some({"]", "-]"}, 1, 1);
        };
        const auto pattern = some({"*", "*", "*", "?", "a", "b", ".", "/", "]", "-", "!", "\\*",
                                   "\\[", "\\\\", "\\a", set(), set(), set()},
                                  0, 5);
        const auto text = some(letters, 0, 5);
        const bool expected = fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
        if (matches_wildcards(pattern, text) != expected) {
            FAIL(pattern << " against " << text);
        }
        matches += expected ? 1 : 0;
    }
    CHECK(matches > 2000);
}

TEST_CASE("what POSIX leaves open in a pattern has one meaning") {
    CHECK(matches_wildcards("[^a]", "b"));
    CHECK(matches_wildcards(R"([\]\-])", "-"));
    CHECK(matches_wildcards("[[.-.][=a=]]", "a"));
    CHECK(matches_wildcards("a[b", "a[b"));
    CHECK(matches_wildcards("[a-\xff]?", "é"));
    CHECK_FALSE(matches_wildcards("[c-a]", "b"));
    CHECK_FALSE(matches_wildcards("a\\", "a\\"));
}

TEST_CASE("many stars cost no more than one") {
    std::string pattern;
    for (int count = 0; count < 1000; ++count) {
        pattern += "*[ab]";
    }
    CHECK_FALSE(matches_wildcards(pattern + "c", std::string(4000, 'a')));
    CHECK(matches_wildcards(pattern, std::string(4000, 'a')));
}

TEST_CASE("a walk finds what exists, and a star passes over hidden names") {
    testing::FakeDisk disk;
    disk.files = {{"/p/b/x.json", ""}, {"/p/a/x.json", ""}, {"/p/.c/x.json", ""}, {"/p/d/y", ""}};
    CHECK(find_paths("/p", "*/x.json", disk) == Strings{"/p/a/x.json", "/p/b/x.json"});
    CHECK(find_paths("/p", ".*/*.json", disk) == Strings{"/p/.c/x.json"});
    CHECK(find_paths("/p/d/y", ".", disk) == Strings{"/p/d/y"});
    CHECK(find_paths("/p", "gone", disk).empty());
}

}  // namespace
}  // namespace mcpvisor
