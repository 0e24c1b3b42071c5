#include "watch/glob.hpp"

#include <doctest/doctest.h>

#include "mcpvisor/base/error.hpp"

namespace mcpvisor::watch {
namespace {

std::string repeat(std::string_view text, int times) {
    std::string result;
    for (int count = 0; count < times; ++count) {
        result += text;
    }
    return result;
}

TEST_CASE("wildcards match within one name") {
    CHECK(Glob("*.py").matches_file("a.py"));
    CHECK(Glob("*.py").matches_file(".hidden.py"));
    CHECK_FALSE(Glob("*.py").matches_file("a.pyc"));
    CHECK_FALSE(Glob("*.py").matches_file("pkg/a.py"));
    CHECK(Glob("?[a-c][!x]").matches_file("1by"));
    CHECK_FALSE(Glob("?[a-c][!x]").matches_file("1bx"));
    CHECK(Glob(R"(\[id\]\*)").matches_file("[id]*"));
    CHECK_FALSE(Glob(R"(\[id\]\*)").matches_file("[id]x"));
}

TEST_CASE("a globstar matches any number of folders") {
    const Glob glob("src/**/**/test/*.js");
    CHECK(glob.matches_file("src/test/a.js"));
    CHECK(glob.matches_file("src/a/test/b/test/a.js"));
    CHECK_FALSE(glob.matches_file("src/test/b/a.js"));
    CHECK(glob.could_match_beneath(""));
    CHECK(glob.could_match_beneath("src/a/b"));
    CHECK_FALSE(glob.could_match_beneath("lib"));
}

TEST_CASE("a glob that matches a folder covers what is beneath it") {
    CHECK(Glob("pkg-*").covers_file("pkg-a/lib/x.js"));
    CHECK_FALSE(Glob("pkg-*").matches_file("pkg-a/lib/x.js"));
    for (const auto* pattern : {"pkg-*/", "pkg-*/**"}) {
        CHECK(Glob(pattern).covers_folder("pkg-a"));
        CHECK(Glob(pattern).covers_file("pkg-a/x"));
        CHECK_FALSE(Glob(pattern).covers_file("pkg-a"));
    }
}

TEST_CASE("braces expand in order, except when escaped or in a set") {
    CHECK(expand_braces("{a,b{1,2},}.x") == Strings{"a.x", "b1.x", "b2.x", ".x"});
    CHECK(expand_braces("{a/b,c}/{d,e}") == Strings{"a/b/d", "a/b/e", "c/d", "c/e"});
    CHECK(expand_braces(R"(\{a,b\})") == Strings{R"(\{a,b\})"});
    CHECK(expand_braces("{[],}],[[:digit:],]}") == Strings{"[],}]", "[[:digit:],]"});
}

TEST_CASE("a malformed glob names its fault") {
    CHECK_THROWS_WITH_AS(expand_braces("{a,b"), "a '{' is never closed", Error);
    CHECK_THROWS_WITH_AS(expand_braces("a}"), "a '}' has no '{'", Error);
    CHECK_THROWS_WITH_AS(expand_braces("[a/b]"), "a '[' is never closed", Error);
    CHECK_THROWS_WITH_AS(expand_braces("a["), "a '[' is never closed", Error);
    CHECK_THROWS_WITH_AS(expand_braces("a\\"), "a backslash has nothing to escape", Error);
    CHECK_THROWS_AS(Glob("*/../a"), Error);
}

TEST_CASE("no glob takes exponential time or space") {
    CHECK_THROWS_AS(expand_braces(repeat("{a,b}", 40)), Error);
    CHECK_THROWS_AS(expand_braces(repeat("a", 5000)), Error);
    CHECK_THROWS_AS(Glob(repeat("*/", 64)), Error);
    CHECK(Glob(repeat("*/", 62) + "b").matches_file(repeat("a/", 62) + "b"));
    CHECK_FALSE(Glob(repeat("**/a/", 30) + "b").matches_file(repeat("a/", 200) + "c"));
    CHECK_FALSE(Glob(repeat("*a", 40) + "b").matches_file(repeat("a", 250)));
}

}  // namespace
}  // namespace mcpvisor::watch
