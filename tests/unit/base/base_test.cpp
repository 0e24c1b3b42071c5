#include <doctest/doctest.h>

#include "fake_disk.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/unicode.hpp"
#include "mcpvisor/base/units.hpp"

using namespace mcpvisor;

TEST_CASE("UTF-16 is decoded in either byte order, and half a pair is refused") {
    CHECK(utf16_to_utf8("\xFF\xFE\x3D\xD8\x01\xDE\xAC\x20") == "\uFEFF😁€");
    CHECK(utf16_to_utf8("\xFE\xFF\xD8\x3D\xDE\x01\x20\xAC") == "\uFEFF😁€");
    for (const char* bad : {"\xFF\xFE\x3D\xD8", "\xFF\xFE\x01\xDE", "\xFF\xFE\x3D\xD8\xAC\x20"}) {
        CHECK_FALSE(utf16_to_utf8(bad));
    }
}

TEST_CASE("durations and sizes carry a unit") {
    CHECK(parse_duration("50ms") == 50ms);
    CHECK(parse_duration("1.5s") == 1500ms);
    CHECK(parse_duration("30 m") == 30min);
    CHECK(parse_size("64MiB") == 64 * mib);
    CHECK(parse_size("2kB") == 2000);
    for (const char* bad : {"", "5", "s", "-1s", "1e3s", "1.2.3s", "infs", "99999d", "5 parsecs"}) {
        CAPTURE(bad);
        CHECK_THROWS_AS(parse_duration(bad), Error);
        CHECK_THROWS_AS(parse_size(bad), Error);
    }
    CHECK_THROWS_AS(parse_count("-1"), Error);
}

TEST_CASE("figures are rounded for a person") {
    CHECK(format_duration(140ms) == "140 ms");
    CHECK(format_duration(2540ms) == "2.5 s");
    CHECK(format_duration(120s) == "120 s");
    CHECK(format_duration(3h) == "3 h");
    CHECK(format_size(64 * mib) == "64 MiB");
    CHECK(format_size(1536) == "1.5 KiB");
}

TEST_CASE("printable text can't steer a terminal") {
    // NOLINTNEXTLINE(misc-misleading-bidirectional): that is the case under test
    CHECK(printable("\x80|\xc0\xaf|\xf4\x90\x80\x80|\xe2\x80\xae|\xc3x") ==
          R"(\x80|\xc0\xaf|\xf4\x90\x80\x80|\xe2\x80\xae|\xc3x)");
    CHECK(printable("é€😀\tx") == "é€😀\tx");
    CHECK(printable("\x1b[1;31mred\x1b[0m") == "red");
    CHECK(printable("\x1b]0;title\a\r\n") == R"(\x1b]0;title\x07\x0d\x0a)");
    CHECK(printable("\xc2\x9b|\xff|\xed\xa0\x80|\xe2\x82") ==
          R"(\xc2\x9b|\xff|\xed\xa0\x80|\xe2\x82)");
    CHECK(shorten("a€b", 2) == "a…");
}

TEST_CASE("paths are handled as text") {
    CHECK(path::resolve("/a/b", "../c/./d/") == "/a/c/d");
    CHECK(path::resolve("/a", "/../x") == "/x");
    CHECK((path::is_absolute("/a") && !path::is_absolute("a/b") && !path::is_absolute("")));
    CHECK((path::has_folder("./a") && !path::has_folder("a")));
    CHECK((path::is_root(path::root("/a/b")) && !path::is_root("/a")));
    CHECK(path::steps("/a//b/") == std::vector<std::string_view>{"a", "b"});
    CHECK(path::split_list(path::join_list({"/a", "", "b"})) ==
          std::vector<std::string_view>{"/a", "b"});
    CHECK(path::is_within("/a/b", "/a"));
    CHECK_FALSE(path::is_within("/ab", "/a"));
    CHECK(path::relative("/a/b", "/") == "a/b");
    CHECK(path::relative("/x", "/a") == "/x");
    CHECK(path::extension("/a.b/.env").empty());
    CHECK(path::stem("/a/b.test.js") == "b.test");
}

TEST_CASE("a program is found as a shell finds it") {
    testing::FakeDisk disk;
    disk.files["/first/node"] = "not executable";
    disk.add_program("/second/node");
    CHECK(find_program(disk, "node", "/w", {{"PATH", "/first:/second"}}) == "/second/node");
    CHECK(find_program(disk, "node", "/w", {{"PATH", "/first"}}) == "/first/node");
    CHECK(find_program(disk, "./node", "/w", {}) == "/w/node");
    CHECK_FALSE(find_program(disk, "npx", "/w", {{"PATH", "/second"}}));
}
