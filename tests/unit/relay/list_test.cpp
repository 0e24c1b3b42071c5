// The one cache of a server's lists, and its readers together.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

using routing::List;
using routing::tool_list;

struct Listing : Bench {
    static inline const std::string announcement = "'method':'notifications/tools/list_changed'";

    /// How many times the server has been asked for its tools since the last look.
    std::size_t fetches() {
        const auto all = sent();
        return std::ranges::count_if(split(all, "|"),
                                     [](auto line) { return contains(line, "tools/list"); });
    }
    void give_pages(const std::string& last_tool) {
        reply("{'tools':[{'name':'a'}],'nextCursor':'" + last_id + "'}");
        reply("{'tools':[{'name':'" + last_tool + "'}]}");
    }
};

TEST_CASE("lists are compared by their items alone, and only if they are known to their end") {
    const List list(tool_list, {{R"({"tools":[1],"nextCursor":"x"})"}, {R"({"tools":[2]})"}});
    const List same(tool_list,
                    {{R"({"nextCursor":"y","tools":[1]})"}, {R"({"tools":[2],"_meta":{}})"}});
    CHECK(list.digest());
    CHECK(list.digest() == same.digest());
    CHECK(list.digest() != List(tool_list, {{R"({"tools":[2]})"}}).digest());
    CHECK(!List(tool_list, {list.pages().front()}).digest());
    CHECK(!List().digest());
    CHECK(List(tool_list, {{R"({"tools":[2]})"}}).digest() ==
          routing::digest_of_only_page(tool_list, R"({"tools":[2]})"));
    CHECK(List(tool_list, {{"{}"}}).digest() != List(tool_list, {{"{}", true}}).digest());
}

TEST_CASE_FIXTURE(Listing, "a plain run asks for no more than a page, and keeps only its digest") {
    shake_hands();
    client("'id':1,'method':'tools/list'");
    reply("{'tools':[1]}");
    reload();
    forget();
    greet();
    SUBCASE("of a list that is the same") {
        reply("{'tools':[1]}");
        CHECK(relay.router().lists.latest(tool_list).digest());
    }
    SUBCASE("of one that now has pages") {
        reply("{'tools':[1],'nextCursor':'2'}");
    }
    CHECK(fetches() == 1);
    CHECK(relay.router().lists.latest(tool_list).pages().empty());
}

TEST_CASE_FIXTURE(Listing,
                  "a client whose listing failed is told at a reload, whoever listed last") {
    unsigned unlucky = 1;
    SUBCASE("it came first") {}
    SUBCASE("it came second") {
        unlucky = 2;
    }
    shake_hands(2);
    for (const unsigned number : {1U, 2U}) {
        client("'id':1,'method':'tools/list'", number);
        number == unlucky ? server("'id':" + last_id + ",'error':{'code':-32603,'message':'no'}")
                          : reply("{'tools':[1]}");
    }
    reload();
    forget();
    greet();
    if (fetches() > 0) {
        reply("{'tools':[1]}");
    }
    CHECK(heard(unlucky) == announcement);
}

TEST_CASE_FIXTURE(Listing, "one fetch serves the comparison, the profile and dev") {
    settings.lazy = settings.dev = true;
    relay.reconfigure(true, now);
    shake_hands();
    give_pages("b");
    client("'id':1,'method':'tools/list'");
    reply("{'tools':[{'name':'a'},{'name':'b'}]}");
    reload();
    client("'id':2,'method':'tools/call','params':{'name':'a'}");
    forget();
    greet();
    CHECK(fetches() == 1);
    give_pages("c");
    CHECK(fetches() == 1);
    CHECK(heard() == announcement);
    CHECK(join(store.profiles(), "") == Has{R"("name":"c")"});
    reply("{'content':[]}");
    CHECK(heard() == Has{"Added: c. Removed: b."});
}

TEST_CASE_FIXTURE(Listing, "a list of several pages is compared where a profile is kept") {
    settings.lazy = true;
    shake_hands();
    give_pages("b");
    reload();
    greet();
    SUBCASE("the same") {
        give_pages("b");
        CHECK(heard().empty());
    }
    SUBCASE("another") {
        give_pages("c");
        CHECK(heard() == announcement);
    }
    SUBCASE("lost on the way, which leaves the stored profile alone") {
        const auto stored = store.profiles();
        reply("{'tools':[{'name':'a'}],'nextCursor':'2'}");
        server_line(expand("'id':" + last_id + ",'result':{}"), true);
        CHECK(heard() == announcement);
        CHECK(store.profiles() == stored);
    }
}

TEST_CASE_FIXTURE(Listing, "a list too large for a profile is no news from the first process") {
    settings.lazy = true;
    shake_hands();
    reply("{'tools':['" + std::string(2 * mib, 'x') + "']}");
    CHECK(heard().empty());
    CHECK(relay.router().lists.latest(tool_list).pages().empty());
}

TEST_CASE_FIXTURE(Listing, "a call under dev doesn't wait on a fetch that a change has overtaken") {
    settings.dev = true;
    relay.reconfigure(true, now);
    shake_hands();
    client("'id':1,'method':'tools/list'");
    reply("{'tools':[{'name':'a'}]}");
    reload();
    greet();
    const auto overtaken = last_id;
    server(announcement);
    client("'id':2,'method':'tools/call','params':{'name':'a'}");
    server("'id':" + overtaken + ",'result':{'tools':[{'name':'a'}]}");
    CHECK(!contains(sent(), "tools/call"));
    reply("{'tools':[{'name':'a'},{'name':'b'}]}");
    reply("{'content':[]}");
    CHECK(heard() == Has{"Added: b."});
}

TEST_CASE_FIXTURE(Listing, "dev goes with its setting, even from a call that waits for it") {
    settings.dev = true;
    relay.reconfigure(true, now);
    shake_hands();
    client("'id':1,'method':'tools/call','params':{'name':'a'}");
    settings.dev = false;
    relay.reconfigure(true, now);
    exit();
    greet();
    CHECK(sent() == Has{"initialize", "tools/call"});
    client("'id':2,'method':'tools/list'");
    reply("{'tools':[]}");
    CHECK(heard() == Has{"'id':2,'result':{'tools':[]}"});
}

}  // namespace
}  // namespace mcpvisor::testing
