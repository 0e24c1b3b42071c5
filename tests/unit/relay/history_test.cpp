// Whose profile a launch is given, and what each start teaches.

#include "policy/history.hpp"

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

/// A launch is written as "folder=a SOCK=1 !TOKEN=x".
struct Week {
    using Outcome = policy::Observation::Outcome;

    static policy::Inputs inputs_of(std::string_view launch) {
        using enum policy::Input::Kind;
        policy::Inputs inputs;
        for (const auto word : split(launch, " ")) {
            const std::string name(word.substr(0, word.find('=')));
            policy::Input input{name.starts_with('!') ? secret : variable, name};
            if (name == "folder" || name == "code") {
                input = {name == "folder" ? folder : code};
            }
            inputs[input] = digest_of(word);
        }
        return inputs;
    }

    policy::Observation observe(std::string_view launch, std::string_view tools) const {
        return {.audience = asker.audience,
                .inputs = inputs_of(launch),
                .roots = asker.roots,
                .answers = {.lists = {digest_of(tools)}}};
    }

    void start(std::string_view launch, std::string_view tools = "A",
               Outcome outcome = Outcome::listed) {
        auto observation = observe(launch, tools);
        observation.outcome = outcome;
        for (const Digest refuted : policy::History(store, observation.inputs).learn(observation)) {
            store.remove(refuted);
        }
        const routing::Profile profile{.greeting = json::quote(tools)};
        store.save(observation, outcome == Outcome::listed ? &profile : nullptr);
        now += 1s;
    }

    /// "A", "A? why" or "miss: why".
    std::string given(std::string_view launch) {
        const auto match = policy::History(store, inputs_of(launch)).match(asker, 24h);
        const auto profile = match.profile ? store.read(*match.profile) : std::nullopt;
        return profile
                   ? json::unquote(profile->greeting) + (match.why.empty() ? "" : "? ") + match.why
                   : "miss: " + match.why;
    }

    Instant now{1h};
    FakeProfiles store{now};
    policy::History::Asker asker{{mcp::Era::legacy, "1", "agent", "{}"}};
};

TEST_CASE_FIXTURE(Week, "what differs for the first time is a miss, and then a guess") {
    CHECK(given("folder=a") == "miss: it has no profile yet");
    start("folder=a SOCK=1");
    CHECK(given("folder=a SOCK=1") == "A");
    CHECK(given("folder=b SOCK=2") == Has{"miss", "its folder", "SOCK"});
    start("folder=b SOCK=2");
    CHECK(given("folder=c SOCK=3") == Has{"A?", "its folder", "SOCK"});
    CHECK(given("folder=c") == Has{"A?"});
    CHECK(given("folder=c SOCK=3 NEW=1") == "miss: this launch differs from earlier ones in NEW");
}

TEST_CASE_FIXTURE(Week, "only variables ever prove harmless enough to need no check") {
    for (const auto* launch : {"folder=1 SOCK=1", "folder=2 SOCK=2", "folder=3 SOCK=3"}) {
        start(launch);
        start(launch);  // which proves nothing more
    }
    CHECK(given("folder=3 SOCK=5") == Has{"A?"});
    start("folder=4 SOCK=4");
    CHECK(given("folder=4 SOCK=5") == "A");
    CHECK(given("folder=5 SOCK=5") == "A? it is from a launch that differed in its folder");
    now += 24h;
    CHECK(given("folder=4 SOCK=5") == Has{"A?", "old"});
}

TEST_CASE_FIXTURE(Week, "a secret, the code and the client always matter") {
    for (const std::string number : {"1", "2", "3", "4"}) {
        start("!TOKEN=" + number + " code=1");
        start("!TOKEN=1 code=" + number);
    }
    CHECK(given("!TOKEN=2 code=1") == "A");
    CHECK(given("!TOKEN=5 code=1") == Has{"miss", "TOKEN"});
    CHECK(given("code=1") == Has{"miss", "TOKEN"});
    CHECK(given("!TOKEN=1 code=5") == "miss: its code has changed");
    asker.audience.client = "another";
    CHECK(given("!TOKEN=2 code=1") == Has{"miss", "this client"});
}

TEST_CASE_FIXTURE(Week, "what is harmless stays so for a new token or release") {
    start("folder=a !TOKEN=1 code=1");
    start("folder=b !TOKEN=1 code=1");
    start("folder=b !TOKEN=2 code=2", "B");
    CHECK(given("folder=c !TOKEN=2 code=2") == Has{"B?"});
}

TEST_CASE_FIXTURE(Week, "after a wrong guess, what differed matters again") {
    start("folder=a SOCK=1");
    start("folder=b SOCK=2");
    start("folder=c SOCK=3", "B");
    CHECK(given("folder=d SOCK=3") == Has{"miss", "its folder"});
    CHECK(given("folder=c SOCK=4") == Has{"miss", "SOCK"});
    CHECK(given("folder=a SOCK=1") == Has{"A?"});
    SUBCASE("the server had changed for all") {
        start("folder=d SOCK=4", "B");
        CHECK(given("folder=e SOCK=5") == Has{"B?"});
    }
    SUBCASE("it was the folder, though most folders agree") {
        start("folder=d SOCK=4");
        start("folder=e SOCK=5");
        CHECK(given("folder=f SOCK=5") == Has{"miss", "different answers"});
        CHECK(given("folder=c SOCK=6") == Has{"B?"});
        CHECK(given("folder=e SOCK=6") == Has{"A?"});
    }
}

TEST_CASE_FIXTURE(Week, "roots are an input once they are known") {
    asker.roots = digest_of("shop");
    start("");
    asker.roots = digest_of("blog");
    CHECK(given("") == Has{"miss", "its roots"});
    start("", "B");
    asker.roots = digest_of("shop");
    CHECK(given("") == "A");
    asker.roots.reset();
    CHECK(given("") == "B");
}

TEST_CASE_FIXTURE(Week, "lists that a call has changed are believed in no folder") {
    start("folder=a");
    start("folder=b");
    start("folder=a", "A", Outcome::changed_by_call);
    CHECK(given("folder=b") == Has{"miss", "after a call"});
    start("folder=c", "B");
    CHECK(given("folder=b") == Has{"B?"});
}

TEST_CASE_FIXTURE(Week, "a failed start makes the next launch start, and a failed check doesn't") {
    start("folder=a");
    start("folder=b");
    start("folder=c", "", Outcome::check_failed);
    CHECK(given("folder=c") == Has{"A?"});
    start("folder=c", "", Outcome::failed);
    CHECK(given("folder=c") == "miss: its last start failed");
    CHECK(given("folder=a") == "A");
    start("folder=c");
    CHECK(given("folder=d") == Has{"A?"});
}

TEST_CASE_FIXTURE(Week, "two contradictions running end all trust, until two starts agree") {
    start("folder=a");
    start("folder=b");
    start("folder=a", "B");
    CHECK(given("folder=b") == Has{"B?"});
    SUBCASE("another window sees the same change") {
        start("folder=b", "B");
        start("folder=a", "C");
        CHECK(given("folder=a") == "C");
    }
    SUBCASE("it changes again") {
        start("folder=a", "C");
        CHECK(given("folder=a") == Has{"miss", "one start to the next"});
        start("folder=a", "C");
        CHECK(given("folder=a") == "C");
    }
}

TEST_CASE_FIXTURE(Week, "one project's unstable server is not another's") {
    for (const auto* tools : {"A", "B", "C"}) {
        start("code=1", tools);
    }
    start("code=2");
    start("code=2");
    CHECK(given("code=2") == "A");
    CHECK(given("code=1") == Has{"miss", "one start to the next"});
}

TEST_CASE_FIXTURE(Week, "what windows learn at once adds up, and outlasts its evidence") {
    start("ONE=1 TWO=1");
    std::vector both{observe("ONE=2 TWO=1", "A"), observe("ONE=1 TWO=2", "A")};
    for (auto& observation : both) {
        policy::History(store, observation.inputs).learn(observation);
    }
    const routing::Profile profile{.greeting = R"("A")"};
    for (const auto& observation : both) {
        store.save(observation, &profile);
    }
    CHECK(given("ONE=3 TWO=3") == Has{"A?"});
    start("ONE=3 TWO=3");
    store.cache->files.resize(1);
    CHECK(given("ONE=4 TWO=4") == Has{"A?"});
}

TEST_CASE("the order of a list and of its members is no difference") {
    const auto print_of = [](const std::string& tools) {
        const routing::List list(routing::tool_list, {{Bench::expand("'tools':[" + tools + "]")}});
        return routing::Profile{.lists = {list}}.fingerprint();
    };
    const auto first = print_of("{'name':'a','title':'A'},{'name':'b'}");
    CHECK(first.agrees_with(print_of("{'name':'b'}, {'title':'A','name':'a'}")));
    CHECK_FALSE(first.agrees_with(print_of("{'name':'a','title':'B'},{'name':'b'}")));
    CHECK(first.agrees_with(routing::Profile{}.fingerprint()));
}

}  // namespace
}  // namespace mcpvisor::testing
