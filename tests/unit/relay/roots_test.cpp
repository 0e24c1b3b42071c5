// A process serves only the sessions whose roots it has.

#include "mcpvisor/policy/process_pool.hpp"
#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

const std::string any_call = "'id':'c','method':'tools/call'";
const std::string roots_changed = "'method':'notifications/roots/list_changed'";

struct Rooted : Bench {
    void open(unsigned number) {
        client("'id':0,'method':'initialize','params':{'capabilities':{'roots':{}}}", number);
        if (relay.router().server.greeting()) {
            reply("{'capabilities':{'tools':{}}}");
        }
        client("'method':'notifications/initialized'", number);
        forget();
    }
    void ask() { server("'id':'r','method':'roots/list'"); }
    /// Answers the one question that this client has heard.
    void give(unsigned number, const std::string& root) {
        const auto all = heard(number);
        const auto end = all.find(",'method':'roots/list'");
        REQUIRE(end != std::string::npos);
        const auto begin = all.rfind("'id':", end);
        client(all.substr(begin, end - begin) + ",'result':{'roots':['" + root + "']}", number);
    }
    bool is_misplaced(unsigned number) const {
        return relay.sessions().is_misplaced(SessionId{number});
    }
    void move(unsigned number, Rooted& there) {
        auto move = relay.sessions().move_out(SessionId{number});
        leave(number, "moved");
        there.client("'id':'nothing','result':{}", number);  // which joins it
        there.relay.sessions().move_in(SessionId{number}, std::move(move));
        there.settle();
    }
};

/// The process has the roots of session 1, and session 2 has joined.
struct InShop : Rooted {
    InShop() {
        open(1);
        ask();
        give(1, "shop");
        open(2);
    }
};

TEST_CASE_FIXTURE(Rooted, "nobody is asked for roots that the server doesn't want") {
    open(1);
    open(2);
    client(any_call, 1);
    client(any_call, 2);
    client(roots_changed, 2);
    CHECK(sent() == Has{"tools/call", "tools/call", "roots/list_changed"});
    CHECK((heard(1) + heard(2)).empty());
}

TEST_CASE_FIXTURE(InShop, "a newcomer's request waits until its roots are known") {
    client(any_call, 2);
    server("'method':'notifications/message','params':{'data':'shop'}");
    CHECK(sent().empty());
    SUBCASE("the same") {
        give(2, "shop");
        CHECK(sent() == Has{"tools/call"});
        CHECK_FALSE(is_misplaced(2));
        return;
    }
    SUBCASE("others") {
        give(2, "blog");
    }
    SUBCASE("others than those of a client that has left") {
        leave(1);
        give(2, "blog");
    }
    SUBCASE("never told") {
        wait(2s);
    }
    CHECK(is_misplaced(2));
    CHECK(sent().empty());
}

TEST_CASE_FIXTURE(InShop, "a successor gets the same roots, whoever is waiting") {
    client(any_call, 2);
    reload();
    greet();
    ask();
    give(1, "shop");
    give(2, "blog");
    CHECK(is_misplaced(2));
}

TEST_CASE_FIXTURE(InShop, "new roots reach the server only from the one client that uses it") {
    client(roots_changed, 1);
    CHECK(sent() == roots_changed);
    ask();
    give(1, "blog");
    client(any_call, 2);
    give(2, "blog");
    reply();
    client(any_call, 1);
    forget();

    client(roots_changed, 1);
    client(any_call, 1);
    give(1, "wiki");
    CHECK(sent().empty());
    CHECK_FALSE(is_misplaced(1));  // its earlier call may finish first
    SUBCASE("in time") {
        reply();
    }
    SUBCASE("too late") {
        wait(settings.drain_timeout);
    }
    CHECK(is_misplaced(1));
}

TEST_CASE_FIXTURE(Rooted, "roots are kept from a process while another's call could use them") {
    open(1);
    open(2);
    client(any_call, 1);
    client(any_call, 2);
    forget();
    ask();
    give(1, "shop");
    CHECK(sent().empty());
    SUBCASE("it has the same") {
        give(2, "shop");
        CHECK(sent() == "'id':'r','result':{'roots':['shop']}");
    }
    SUBCASE("it ends") {
        give(2, "blog");
        CHECK(sent().empty());
        reply();
        CHECK(sent() == "'id':'r','result':{'roots':['shop']}");
    }
    SUBCASE("it waits for them too") {
        give(2, "blog");
        wait(2s);
        CHECK(sent() == Has{"'id':'r','error'", "different roots"});
    }
}

TEST_CASE_FIXTURE(Rooted, "a process that asked when nobody was there is no place for roots") {
    open(1);
    leave(1);
    ask();
    open(2);
    client(any_call, 2);
    give(2, "blog");
    CHECK(is_misplaced(2));
}

TEST_CASE_FIXTURE(InShop, "a single process refuses other roots until its own have left") {
    settings.share = config::Share::single;
    client(any_call, 2);
    give(2, "blog");
    CHECK(heard(2) == Has{"other roots", "'isError':true"});
    client("'id':'l','method':'tools/list'", 2);
    reply("{'tools':[]}");
    leave(1);
    client(any_call, 2);
    exit();
    greet();
    forget();
    ask();
    give(2, "blog");
    wait(1s);
    CHECK(sent() == Has{"'blog'", "tools/call"});
}

TEST_CASE_FIXTURE(Rooted, "a session that moves is given what a restart would give it") {
    open(1);
    open(2);
    for (const char* request : {"'method':'logging/setLevel','params':{'level':'info'}",
                                "'method':'resources/subscribe','params':{'uri':'a'}",
                                "'method':'tools/list'", "'method':'tools/call'"}) {
        client(std::string("'id':1,") + request, 2);
        reply("{'tools':[1]}");
    }
    forget();
    ask();
    give(1, "shop");
    client(any_call, 2);
    give(2, "blog");

    Rooted there;
    move(2, there);
    CHECK(sent() == Has{"resources/unsubscribe"});
    there.greet();
    CHECK(there.sent() ==
          Has{"initialize", "initialized", "'level':'info'", "'uri':'a'", "tools/list"});
    SUBCASE("with the same tools") {
        there.reply("{'tools':[1]}");
        CHECK(there.heard(2).empty());
    }
    SUBCASE("with others") {
        there.reply("{'tools':[2]}");
        CHECK(there.heard(2) == Has{"tools/list_changed"});
    }
    there.ask();
    there.client("'id':1,'result':{'roots':['late']}", 2);
    CHECK(there.sent().empty());
    there.give(2, "blog");
    there.wait(1s);
    there.reply("{'content':[]}");
    CHECK(there.heard(2) == Has{"'id':'c'", "in memory"});
    CHECK(heard(2).empty());
}

TEST_CASE("a session that moves joins its like, or else replaces a process that nobody uses") {
    using enum policy::Placement::Kind;
    const config::Settings settings;
    const policy::Signature signature;
    std::vector<policy::InstanceStatus> live{
        {.usage = {.signature = signature, .clients = 1}, .roots = digest_of("shop")},
        {.usage = {.signature = signature, .clients = 1}, .roots = digest_of("blog")}};
    const auto place = [&](std::string_view roots) {
        const auto placement =
            policy::ProcessPool(settings, live).place_by_roots(signature, digest_of(roots), {});
        return std::pair(placement.kind, static_cast<int>(placement.index));
    };
    CHECK(place("blog") == std::pair(join, 1));
    CHECK(place("wiki").first == add);
    live.front().usage.clients = 0;
    CHECK(place("wiki") == std::pair(replace, 0));
}

}  // namespace
}  // namespace mcpvisor::testing
