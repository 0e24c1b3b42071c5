#include "mcpvisor/policy/config_change.hpp"

#include <doctest/doctest.h>

#include "fake_disk.hpp"

namespace mcpvisor::policy {
namespace {

using Action = ConfigChangePlan::Action;
using Places = std::vector<std::size_t>;
using Readers = std::vector<ConfigReader>;
using Views = std::vector<ServerView>;

struct Definitions {
    static config::Definition with_key(const std::string& key, bool is_single = false) {
        config::Definition definition{
            .name = "s", .command = "serve", .cwd = "/a", .env = {{"KEY", key}}};
        if (is_single) {
            definition.settings.share = config::Share::single;
        }
        return definition;
    }

    ConfigChangePlan plan(const config::Definition& running, const Readers& readers) const {
        return plan_config_change(running, readers, disk);
    }

    testing::FakeDisk disk;
    config::Definition one = with_key("1");
    config::Definition two = with_key("2");
    config::Definition single = with_key("1", true);
    config::Definition other_single = with_key("2", true);
};

TEST_CASE_FIXTURE(Definitions, "a caller gets a server of its own definition and workspace") {
    const Views servers{{two, "/a"}, {one, "/b"}, {one, "/a"}, {single, "/b"}};
    CHECK(find_server(one, "/a", servers, disk) == 2U);
    CHECK_FALSE(find_server(two, "/b", servers, disk));
    CHECK(find_server(single, "/c", servers, disk) == 3U);
    CHECK_FALSE(find_server(other_single, "/b", servers, disk));
}

TEST_CASE_FIXTURE(Definitions, "only an unused variant gives way to a client") {
    const Views others{{two, "/a", true, true}, {two, "/a", false, true}, {two, "/b", false, true}};
    CHECK(plan_claim({one, "/a"}, others, disk).displaced == Places{1});
    CHECK(plan_claim({one, "/a", false, true}, others, disk).displaced.empty());
}

TEST_CASE_FIXTURE(Definitions, "a single process in use refuses a client with other variables") {
    const auto refused = plan_claim({single, "/a"}, Views{{other_single, "/b", true, true}}, disk);
    CHECK(refused.conflict == Strings{"KEY"});
    const auto unused = plan_claim({single, "/a"}, Views{{other_single, "/b", false, true}}, disk);
    CHECK_FALSE(unused.conflict);
    CHECK(unused.displaced == Places{0});
}

TEST_CASE_FIXTURE(Definitions, "a kept server waits for its variants to end") {
    CHECK(may_start_kept({one, "/a"}, Views{{two, "/a"}, {two, "/b", true, true}}, disk));
    CHECK_FALSE(may_start_kept({one, "/a"}, Views{{two, "/a", true, false}}, disk));
    CHECK_FALSE(may_start_kept({one, "/a"}, Views{{two, "/a", false, true}}, disk));
    CHECK_FALSE(may_start_kept({one, "/a", true, false}, {}, disk));
}

TEST_CASE_FIXTURE(Definitions, "a server stays as it is while anyone wants it so") {
    CHECK(plan(one, {{one, true}, {one}}) == ConfigChangePlan{Action::keep});
    CHECK(plan(one, {{one, true}, {two}, {}}) == ConfigChangePlan{Action::keep, 0, {1, 2}});
    CHECK(plan(one, {{two, true}, {one}}) == ConfigChangePlan{Action::keep, 1, {0}});
}

TEST_CASE_FIXTURE(Definitions, "an edit restarts a server under sessions that still agree") {
    CHECK(plan(one, {{two, true}, {two}}).action == Action::redefine);
    CHECK(plan(one, {{two, true}, {with_key("3")}}).action == Action::replace);
    auto drowsy = one;
    drowsy.settings.sleep_after = 1s;
    CHECK(plan(one, {{drowsy, true}, {drowsy}}).action == Action::retime);
    CHECK(plan(two, {{drowsy, true}, {drowsy}}).action == Action::redefine);
    CHECK(plan(one, {{two, true}, {}}).action == Action::replace);
    CHECK(plan(one, {{single, true}}).action == Action::replace);
    CHECK(plan(one, {{std::nullopt, true}, {two}}).action == Action::remove);
}

TEST_CASE_FIXTURE(Definitions, "a single server follows any edit to its origin's entry") {
    auto moved = single;
    moved.cwd = "/b";
    CHECK(plan(single, {{single, true}, {moved}}) == ConfigChangePlan{Action::keep});
    CHECK(plan(single, {{moved, true}}).action == Action::redefine);
}

TEST_CASE("a server that is no longer registered lasts as long as its sessions") {
    CHECK(plan_retention(false, true, false) == Retention::keep);
    CHECK(plan_retention(true, false, true) == Retention::release);
    CHECK(plan_retention(true, false, false) == Retention::stop);
    CHECK(plan_retention(false, false, false) == Retention::unchanged);
}

}  // namespace
}  // namespace mcpvisor::policy
