// Which release of a package runs, and what is tried when it fails.

#include "lazy_fixture.hpp"
#include "mcpvisor/policy/lookup_rules.hpp"
#include "mcpvisor/policy/release_record.hpp"

namespace mcpvisor::testing {
namespace {

using policy::Attempts;
using policy::ReleaseRecord;
using Way = Attempts::Way;

constexpr lifecycle::Fallback on_trial{true, true, 7s};

struct ScriptedReleases final : policy::Releases {
    bool may_launch(Occasion given) override {
        occasion = given;
        return is_open;
    }
    lifecycle::Fallback fallback() const override { return next; }
    void note_failure(const lifecycle::Ending& /*ending*/, std::string_view cause) override {
        failure = cause;
    }
    void note_answer() override { ++answers; }
    bool wants_tools() const override { return is_new; }
    void note_tools(const policy::ToolDigests& given) override { tools = given; }

    lifecycle::Fallback next;
    std::string failure;
    policy::ToolDigests tools;
    unsigned answers = 0;
    Occasion occasion = Occasion::start;
    bool is_open = true;
    bool is_new = false;
};

template <typename Base>
struct Packaged : Base {
    policy::Releases& releases() override { return package; }

    ScriptedReleases package;
};

TEST_CASE_FIXTURE(Packaged<Bench>, "a fallback is launched at once, and its client knows nothing") {
    package.next = {.on_death = true};
    client("'id':0,'method':'initialize','params':{'v':1}");
    exit(3);
    exit(3);
    CHECK(package.failure == "exited with status 3 before it answered");
    CHECK(launches() == 3);
    CHECK(relay.machine().failures() == 0);
    CHECK(relay.status().restarts == 0);
    CHECK(heard().empty());
    SUBCASE("if it answers") {
        greet();
        CHECK(heard() == Has{"'id':0", "result"});
    }
    SUBCASE("until there is none") {
        package.next = {};
        exit(4);
        CHECK(heard() == Has{"'id':0", "status 4"});
        CHECK(relay.machine().failures() == 1);
    }
}

TEST_CASE_FIXTURE(Packaged<Bench>, "only a release on trial falls back for being slow") {
    bool is_trial = false;
    SUBCASE("the last good one") {}
    SUBCASE("a new one") {
        is_trial = true;
    }
    package.next = is_trial ? on_trial : lifecycle::Fallback{.on_death = true};
    client("'id':0,'method':'initialize','params':{'v':1}");
    settings.hold_timeout = 1h;
    wait(is_trial ? 7s : settings.start_timeout);
    exit();
    CHECK(package.failure == Has{"did not answer within", is_trial ? "7 s" : "120 s"});
    CHECK(heard().empty() == is_trial);
}

TEST_CASE_FIXTURE(Packaged<Bench>, "an error is no handshake") {
    package.next = on_trial;
    client("'id':'p','method':'server/discover','params':{" + modern);
    SUBCASE("nor is the silence of a probe held against it") {
        wait(8s);
        CHECK(state() == lifecycle::State::starting);
        return;
    }
    server("'id':" + last_id + ",'error':{'code':-32601,'message':'what'}");
    CHECK(heard() == Has{"what"});
    client("'id':0,'method':'initialize','params':{'v':1}");
    SUBCASE("it refuses") {
        server("'id':" + last_id + ",'error':{'code':1,'message':'never'}");
    }
    SUBCASE("it dies") {}
    exit(3);
    CHECK(package.answers == 0);
    CHECK(heard().empty());
    greet();
    CHECK(heard() == Has{"'id':0", "result"});
    CHECK(package.answers == 1);
}

TEST_CASE_FIXTURE(Packaged<Bench>, "a crash after the handshake is no reason to fall back") {
    package.next = on_trial;
    shake_hands();
    exit(3);
    CHECK(package.failure.empty());
    CHECK(relay.machine().failures() == 1);
}

TEST_CASE_FIXTURE(Packaged<Bench>, "a new release is listed once, by us") {
    package.is_new = true;
    client("'id':0,'method':'initialize','params':{'v':1}");
    greet();
    forget();
    client("'method':'notifications/initialized'");
    CHECK(sent() == Has{"initialized", "tools/list"});
    reply(both_tools);
    CHECK(package.tools.size() == 2);
    CHECK(heard().empty());
    CHECK(sent().empty());
}

TEST_CASE_FIXTURE(Packaged<Later>,
                  "a check waits for the registry, and stays one when it falls back") {
    now += 48h;
    package.is_open = false;
    open();
    list();
    wait(1s);
    CHECK(package.occasion == policy::Releases::Occasion::check);
    CHECK(launches() == 0);
    SUBCASE("a call doesn't") {
        call("read");
        CHECK(package.occasion == policy::Releases::Occasion::wake);
    }
    SUBCASE("the old release bears the profile out") {
        package.is_open = true;
        package.next = on_trial;
        settle();
        exit(3);
        CHECK(relay.status().is_checking);
        greet();
        reply(both_tools);
        exit();
        CHECK(relay.status().is_asleep);
        CHECK(relay.status().check_failure.empty());
    }
}

/// Fails each try, and spells the ways that were taken. A capital is one that the client is told
/// of.
std::string ways_tried(Attempts::Stock stock, unsigned tries, bool is_mendable = false) {
    Attempts attempts;
    std::string ways;
    while (ways.size() < tries) {
        const auto way = static_cast<std::size_t>(attempts.choose(stock));
        const bool falls_back = attempts.fallback(1s, is_mendable).on_death;
        ways += std::string_view(falls_back ? "trw" : "TRW").at(way);
        stock.has_next |= attempts.note_failure({.falls_back = falls_back});
    }
    return ways;
}

TEST_CASE("a try takes each way once, and installs afresh only once") {
    CHECK(ways_tried({.has_next = true, .has_good = true}, 6) == "trWtrW");
    CHECK(ways_tried({.has_good = true}, 4) == "rWrW");
    CHECK(ways_tried({}, 2) == "WW");
    CHECK(ways_tried({}, 4, true) == "wTtW");
    CHECK(ways_tried({.has_good = true}, 6, true) == "rwTtrW");
}

TEST_CASE("a launcher that hangs leaves the last word to the good release") {
    Attempts attempts;
    attempts.choose({.has_good = true});
    attempts.note_failure({.falls_back = true});
    CHECK(attempts.choose({.has_good = true}) == Way::written);
    CHECK(attempts.fallback(5s, false).on_silence == 10s);
    CHECK_FALSE(attempts.note_failure({.reason = Reason::start_timeout, .falls_back = true}));
    CHECK(attempts.choose({.has_good = true}) == Way::remembered);
    CHECK_FALSE(attempts.fallback(5s, true).on_death);
}

TEST_CASE("a wake waits for the registry only if the last session was too short to ask it") {
    using enum policy::Releases::Occasion;
    const auto wait = [](policy::LookupFacts facts, policy::Releases::Occasion occasion) {
        facts.stock.has_good = true;
        const auto need = policy::need_for(facts);
        return need ? policy::wait_for(*need, occasion, 2min) : -1s;
    };
    CHECK(wait({.stock = {}}, start) == -1s);
    CHECK(wait({.stock = {}, .is_due = true}, wake) == 0s);
    CHECK(wait({.stock = {}, .is_due = true}, start) == 3s);
    CHECK(wait({.stock = {}, .is_due = true}, check) == 2min);
    CHECK(wait({.stock = {}, .is_due = true, .was_cut_short = true}, wake) == 3s);
    CHECK(wait({.stock = {}, .is_restart = true}, wake) == 15s);
    CHECK(wait({.stock = {}, .is_restart = true, .is_due = true, .is_pinned = true}, check) == -1s);
}

struct Known {
    Known() { record.note_seen({first, {{"A", "1"}}}, false, now); }

    WallTime now{1000h};
    ReleaseRecord record;
    command::Release first{"1.0.0", "/users", Digest{1}};
    command::Release second{"1.0.1", "/ours", Digest{2}, true};
    command::Release third{"1.0.2", "/ours too", Digest{3}, true};
};

TEST_CASE_FIXTURE(Known, "the registry is asked after recheck, and an hour after it has failed") {
    CHECK_FALSE(record.is_due(now + 23h, 24h));
    CHECK(record.is_due(now + 24h, 24h));
    CHECK(record.is_due(now - 25h, 24h));
    record.note_trouble("it is down", now + 24h);
    CHECK_FALSE(record.is_due(now + 24h + 59min, 24h));
    CHECK(record.is_due(now + 25h, 24h));
    CHECK(record.is_due(now + 24h + 2s, 1s));
}

TEST_CASE_FIXTURE(Known, "only a folder of our own is ever spent, and only once it is replaced") {
    record.note_fetched({second, {{"A", "2"}}}, now);
    record.note_fetched({second, {}}, now);
    CHECK(record.good == first);
    CHECK(record.settings.at("A") == "1");
    record.promote(second, 1s);
    record.promote(second, 1s);
    record.note_fetched({second, {}}, now);
    CHECK(record.spent.empty());
    CHECK_FALSE(record.next);
    record.note_fetched({third, {}}, now);
    SUBCASE("by a newer") {
        record.promote(third, 1s);
        record.reject(third, "has failed in another window");
        CHECK(record.good == third);
        CHECK(record.spent == Strings{"/ours"});
    }
    SUBCASE("or rejected") {
        record.reject(third, "died");
        CHECK(record.good == second);
        CHECK(record.trouble == "1.0.2 died");
        CHECK(record.spent == Strings{"/ours too"});
    }
    SUBCASE("or withdrawn from the registry") {
        record.note_fetched({second, {}}, now);
        CHECK(record.spent == Strings{"/ours too"});
    }
    CHECK(record.serial == 1);
}

TEST_CASE_FIXTURE(Known, "an entry keeps its release until it has run a newer one itself") {
    const auto upgrade_to = [&](const command::Release& release) {
        record.note_fetched({release, {}}, now);
        record.promote(release, 1s);
        record.note_listing({Digest{1}, release.version, {}});
    };
    upgrade_to(second);
    record.note_listing({Digest{2}, second.version, {}});
    upgrade_to(third);
    CHECK(ReleaseRecord(record).as_seen_by(Digest{1}).good == third);
    const auto behind = ReleaseRecord(record).as_seen_by(Digest{2});
    CHECK(behind.good == second);
    CHECK(behind.next == third);
    CHECK(record.spent.empty());
    record.trial_began = now;
    CHECK(record.was_trial_abandoned(now + 1min));
    record.promote(third, 1s);
    CHECK_FALSE(record.was_trial_abandoned(now + 1min));
    record.note_listing({Digest{2}, third.version, {}});
    CHECK(record.spent == Strings{"/ours"});
}

TEST_CASE_FIXTURE(Known, "a release doesn't move to another folder for nothing") {
    record.note_fetched({second, {}}, now);
    record.promote(second, 1s);
    record.note_seen({{second.version, "/users", Digest{9}}, {}}, true, now);
    CHECK(record.good == second);
}

TEST_CASE_FIXTURE(Known, "an upgrade is told by the tools of the same entry") {
    const Digest line{7};
    CHECK(record.note_listing({line, "1", {{"a", Digest{1}}, {"b", Digest{1}}}}).empty());
    CHECK(record.note_listing({Digest{8}, "2", {}}).empty());
    CHECK(record.note_listing({line, "2", {{"b", Digest{2}}, {"c", Digest{1}}}}) ==
          "has gone from 1 to 2; tools added: c; tools changed: b; tools removed: a");
    CHECK(record.note_listing({Digest{8}, "3", {}}) ==
          "has gone from 2 to 3; its tools are the same");
    for (std::uint64_t other = 10; other < 99; ++other) {
        record.note_listing({Digest{other}, "1", {}});
    }
    CHECK(record.listings.size() == 8);
}

TEST_CASE_FIXTURE(Known,
                  "a record is read as it was written, and a damaged one runs nothing else") {
    record.note_fetched({second, {}}, now);
    record.older.push_back(third);
    record.spent.emplace_back("/a \"b\"\n\xff");
    record.note_trouble("it is down", now);
    record.note_listing({Digest{7}, "1", {{"\"", Digest{1}}}});
    const auto text = record.serialize();
    const auto read = ReleaseRecord::parse(text);
    CHECK(read.serialize() == text);
    CHECK(read.next == second);
    CHECK(read.spent == record.spent);
    for (std::size_t at = 0; at < text.size(); ++at) {
        auto damaged = text;
        damaged[at] = '9';
        for (const auto& one :
             {ReleaseRecord::parse(damaged), ReleaseRecord::parse(text.substr(0, at))}) {
            REQUIRE(one.good.value_or(first) == first);
        }
    }
}

}  // namespace
}  // namespace mcpvisor::testing
