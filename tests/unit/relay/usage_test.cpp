// What `mcpvisor usage` counts, and the sheet that it is stored on.

#include <bit>

#include "mcpvisor/policy/usage_sheet.hpp"
#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

using policy::UsageRow;

struct DaySheet {
    bool add(std::string_view name, const policy::Tally& more) {
        UsageRow row(name);
        return row.claim(words) && row.add(words, more);
    }

    std::string bytes() const {
        std::string all;
        for (const auto& word : words) {
            const auto eight = std::bit_cast<std::array<char, 8>>(word.load());
            all.append(eight.begin(), eight.end());
        }
        return all;
    }

    policy::Tallies read(bool is_whole = true) const {
        policy::Tallies tallies;
        CHECK(policy::add_sheet(tallies, bytes()) == is_whole);
        return tallies;
    }

    std::vector<std::atomic<std::uint64_t>> words =
        std::vector<std::atomic<std::uint64_t>>(UsageRow::sheet_size);
};

TEST_CASE("usage: days add up, and the latest list that is known stands") {
    std::array<DaySheet, 3> days;
    days[0].add("a", {.sessions = 3, .awake = 1, .starts = 1, .list = {9, 900}});
    days[0].add("b", {.sessions = 1});
    days[1].add("a", {.calls = 2, .last_call = WallTime(30h), .list = {2, 200}});
    days[1].add("a", {.calls = 1, .last_call = WallTime(31h)});
    days[2].add("a", {.sessions = 1});
    policy::Tallies tallies;
    for (const auto& day : days) {
        CHECK(policy::add_sheet(tallies, day.bytes()));
    }
    const auto& a = tallies.at("a");
    CHECK(a.sessions == 4);
    CHECK(a.saved_starts() == 3);
    CHECK(a.calls == 3);
    CHECK(a.starts == 1);
    CHECK(a.last_call == WallTime(31h));
    CHECK(a.list.tools == 2);
    CHECK(a.list.bytes == 200);
    CHECK(tallies.at("b").calls == 0);
    CHECK(policy::Tally{.awake = 1}.saved_starts() == 0);
}

TEST_CASE("usage: a full sheet takes no new server, and goes on counting the others") {
    DaySheet sheet;
    for (int number = 0; number < 255; ++number) {
        CHECK(sheet.add(std::to_string(number), {.starts = 1}));
    }
    CHECK_FALSE(sheet.add("one more", {.starts = 1}));
    CHECK(sheet.add("254", {.starts = 1}));
    CHECK(sheet.read().size() == 255);
    CHECK(sheet.read().at("254").starts == 2);
}

TEST_CASE("usage: any name fits a row") {
    for (const auto& name : {std::string(), std::string("a\0b\0", 4), std::string(999, 'x')}) {
        DaySheet sheet;
        sheet.add(name, {.starts = 1});
        sheet.add("next", {.starts = 1});
        auto tallies = sheet.read();
        CHECK(tallies.erase("next") == 1);
        REQUIRE(tallies.size() == 1);
        CHECK(tallies.begin()->first.starts_with(name.substr(0, 3)));
    }
}

TEST_CASE("usage: a row whose claim was cut short is finished by the next") {
    DaySheet sheet;
    sheet.add("a", {});
    sheet.words[UsageRow::width + 8] = 0;
    CHECK(sheet.read().empty());
    sheet.add("a", {.starts = 1});
    CHECK(sheet.words[2 * UsageRow::width] == 0);
    CHECK(sheet.read().at("a").starts == 1);
}

TEST_CASE("usage: damage costs only what it touches") {
    DaySheet sheet;
    UsageRow row("a");
    row.claim(sheet.words);
    sheet.add("b", {.starts = 1});
    SUBCASE("a count") {
        sheet.words[UsageRow::width + 5] = UINT64_MAX;
        CHECK(sheet.read(false).size() == 1);
    }
    SUBCASE("a key") {
        sheet.words[UsageRow::width] = 7;
        CHECK_FALSE(row.add(sheet.words, {.starts = 1}));
        CHECK(sheet.read(false).size() == 1);
    }
    SUBCASE("its end") {
        policy::Tallies tallies;
        CHECK_FALSE(policy::add_sheet(tallies, sheet.bytes().substr(0, 600)));
        CHECK(tallies.size() == 1);
    }
    SUBCASE("all of it") {
        std::ranges::fill(sheet.words, 7U);
        CHECK(sheet.read(false).empty());
        CHECK(sheet.add("a", {.starts = 1}));
        CHECK(sheet.read().at("a").starts == 1);
    }
}

TEST_CASE("usage: tools, resources and prompts are uses; what a client sends by itself is not") {
    const auto is_use = [](std::string_view method) {
        return policy::is_use(mcp::scan(mcp::request("1", method, "{}")));
    };
    for (const auto* method : {"tools/call", "resources/read", "prompts/get"}) {
        CHECK(is_use(method));
    }
    for (const auto* method : {"ping", "tools/list", "prompts/list", "tasks/get", "skills/list"}) {
        CHECK_FALSE(is_use(method));
    }
}

TEST_CASE("usage: a list is measured only from its first page to its last") {
    policy::ListGauge gauge;
    const auto page = [&](std::string_view params, std::string_view result) {
        gauge.note_request(mcp::scan(mcp::request("1", mcp::Method::list_tools, params)));
        return gauge.note_answer(mcp::result("1", result));
    };
    const auto* const first = R"({"tools":[{},{}],"nextCursor":"2"})";
    const auto* const later = R"({"cursor":"2"})";
    CHECK(page("{}", first).bytes == 0);
    CHECK(page("{}", first).bytes == 0);
    const auto whole = page(later, R"({"tools":[{}]})");
    CHECK(whole.tools == 3);
    CHECK(whole.bytes == 11);
    CHECK(page(later, R"({"tools":[{}]})").bytes == 0);
    CHECK(page("{}", R"({"tools":7})").bytes == 0);
    CHECK(page("{}", R"({"tools":[]})").bytes == 2);
}

}  // namespace
}  // namespace mcpvisor::testing
