#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <random>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::mcp {
namespace {

using Fault = Message::Fault;
using Kind = Message::Kind;
using Json = nlohmann::json;

std::string rpc(std::string_view members) {
    return std::string(R"({"jsonrpc":"2.0",)").append(members) + "}";
}

std::string joined(const Splice& splice) {
    std::string text;
    for (const auto piece : splice.pieces()) {
        text += piece;
    }
    return text;
}

Strings frame(const Strings& reads, std::size_t limit) {
    Framer framer(limit);
    Strings lines;
    for (std::string_view bytes : reads) {
        while (const auto line = framer.next(bytes)) {
            lines.push_back((line->is_outline ? "outline " : "") + std::string(line->text));
        }
    }
    return lines;
}

TEST_CASE("the scanner is no stricter than the programs at the ends") {
    for (const auto* value : {R"("\ud800")", "\"\xFF\t\"", "NaN", "-Infinity", "1e999"}) {
        CHECK(scan(rpc(std::string(R"("id":1,"result":{"a":)") + value + "}")).fault ==
              Fault::none);
    }
    CHECK(scan("\xEF\xBB\xBF" + rpc(R"("method":"ping","id":1)") + "\r").fault == Fault::none);
    CHECK(scan(rpc(R"("method":"tools\/call","id":1)")).method == Method::call_tool);
    CHECK_FALSE(scan(rpc(R"("id":1,"result":{},"error":null)")).is_error);
    CHECK(scan(rpc(R"("id":1,"error":{},"result":null)")).is_error);
    CHECK(scan(rpc(R"("id":1,"result":null)")).body == "null");
    CHECK(scan(rpc(R"("id":null,"method":"notifications/initialized")")).kind ==
          Kind::notification);
}

TEST_CASE("of several bodies, the scanner takes the one that the receiver reads") {
    const std::string call = R"("id":1,"method":"tools/call","params":{"name":"a"},)";
    CHECK(scan(rpc(call + R"("params":{})")).name.empty());
    CHECK(scan(rpc(call + R"("params":null)")).name.empty());
    CHECK(scan(rpc(call + R"("result":{"name":"b"})")).name == R"("a")");
    CHECK(scan(rpc(R"("id":1,"result":7,"params":{})")).body == "7");
}

TEST_CASE("the first byte of a line doesn't make it a message") {
    for (const auto* text : {"{ready}", "[INFO] up", R"({"jsonrpc":"2.0","method":"a"} x)", "{"}) {
        CHECK(scan(text).fault == Fault::not_json);
    }
    for (const auto* text : {R"({"id":1,"result":{}})", "[]", "[1]", "7", R"({"jsonrpc":"2.0"})",
                             R"({"jsonrpc":"2.0","id":null,"method":"ping"})"}) {
        CHECK(scan(text).fault == Fault::not_rpc);
    }
}

TEST_CASE("a message shows its era") {
    const std::string meta =
        R"("params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"x"}})";
    CHECK(scan(rpc(R"("id":1,"method":"tools/list",)" + meta)).era() == Era::modern);
    CHECK(scan(rpc(R"("id":1,"method":"initialize",)" + meta)).era() == Era::legacy);
    CHECK(scan(rpc(R"("id":1,"method":"server/discover")")).era() == Era::modern);
    CHECK(scan(rpc(R"("id":1,"method":"tools/list")")).era() == Era::legacy);
}

TEST_CASE("ids are the same by value, but not across types") {
    CHECK(json::same_scalar("7", "7.0"));
    CHECK(json::same_scalar(R"("A")", R"("\u0041")"));
    CHECK_FALSE(json::same_scalar("1", R"("1")"));
    CHECK_FALSE(json::same_scalar("9007199254740993", "9007199254740992"));
}

TEST_CASE("an edit leaves all other bytes alone") {
    CHECK(json::with(R"({ "a" : 1.0, "b":2})", {"b"}, "3") == R"({ "a" : 1.0, "b":3})");
    CHECK(json::with(R"({"a":null})", {"a", "b", "c"}, "1") == R"({"a":{"b":{"c":1}}})");
    CHECK(json::with(R"({"a":1})", {"b"}, "2") == R"({"b":2,"a":1})");

    const std::string_view text = "one two three";
    Splice splice(text);
    splice.replace(text.substr(8), "3").replace({}, "none").replace(text.substr(0, 3), "1");
    CHECK(joined(splice) == "1 two 3");
    CHECK_THROWS_AS(splice.replace(text.substr(4, 3), "2"), std::logic_error);
    CHECK_THROWS_AS(Splice(text).replace(std::string("one"), "1"), std::logic_error);
}

TEST_CASE("a line past the limit leaves its envelope, and the next line is whole") {
    CHECK(frame({"12345\n123456", "\n"}, 5) == Strings{"12345", "outline 123456"});
    CHECK(frame({R"({"params":{"a":["}\""]},"id":7})", "\nnext\n"}, 8) ==
          Strings{R"(outline {"params":{},"id":7})", "next"});

    CHECK(frame({"\t[{\"id\":7,\"a\":[1]}]\n"}, 8) == Strings{"outline \t[{\"id\":7,\"a\":[]}]"});

    Outline outline;
    outline.add(rpc(R"("result":")" + std::string(1'000'000, '\\') + R"(","id":7)"));
    CHECK(outline.text().size() < 2000);
    CHECK(scan(outline.text()).id == "7");
}

TEST_CASE("batches are split, and a message too deep to scan keeps its id") {
    const auto unpacked = [](const std::string& text) {
        std::vector<std::pair<std::string, Fault>> all;
        unpack({text}, [&](const Message& one) { all.emplace_back(one.id, one.fault); });
        return all;
    };
    using All = decltype(unpacked(""));
    const auto ping = rpc(R"("id":1,"method":"ping")");
    const auto deep = rpc(R"("method":"a","params":)" + std::string(20'000, '[') +
                          std::string(20'000, ']') + R"(,"id":2)");
    CHECK(unpacked("[" + ping + ",[" + ping + "],3]") ==
          All{{"1", Fault::none}, {"", Fault::not_rpc}, {"", Fault::not_rpc}});
    CHECK(unpacked(deep) == All{{"2", Fault::too_deep}});
    CHECK(unpacked("[" + ping + "," + deep + "]") ==
          All{{"1", Fault::too_deep}, {"2", Fault::too_deep}});
}

TEST_CASE("a failure is a result for a tool call, and an error for all else") {
    CHECK(Json::parse(failure("1", Method::call_tool, Era::modern, "a\n\"b\""))["result"] ==
          Json::parse(R"({"content":[{"type":"text","text":"a\n\"b\""}],"isError":true,
                          "resultType":"complete"})"));
    CHECK_FALSE(contains(failure("1", Method::call_tool, Era::legacy, "a"), "resultType"));
    CHECK(failure("1", Method::list_tools, Era::legacy, "a") ==
          rpc(R"("id":1,"error":{"code":-32603,"message":"a"})"));
    CHECK_FALSE(Json::parse(rejection(scan("junk"), 1)).contains("id"));
}

TEST_CASE("our own words are UTF-8, whatever a path or a server's output held") {
    // Latin-1, half a surrogate pair, and a character that is cut short.
    for (const std::string stray : {"\xE9", "\xED\xA0\x80", "\xE2\x82"}) {
        for (const auto& words : {"é " + stray, "é " + stray + " and more"}) {
            for (const auto& text : {mcp::own_error("1", words), mcp::cancellation("1", words),
                                     mcp::failure("1", mcp::Method::call_tool, {}, words),
                                     mcp::with_text("{}", words)}) {
                CHECK(contains(text, "é \uFFFD"));
                CHECK(!contains(text, stray));
            }
        }
    }
}

TEST_CASE("a buffer is a queue of bytes through growth, sliding and release") {
    std::mt19937 dice(1);
    const auto below = [&](std::size_t bound) { return dice() % bound; };
    Buffer buffer;
    std::string model;
    for (int turn = 0; turn < 2000; ++turn) {
        const auto bytes = std::string(below(1U << below(19)), 'a') + std::to_string(turn);
        buffer.append(bytes);
        model += bytes;
        const auto count = below(8) == 0 ? model.size() : below(model.size());
        buffer.consume(count);
        model.erase(0, count);
        REQUIRE((buffer.view() == model));
    }
}

}  // namespace
}  // namespace mcpvisor::mcp
