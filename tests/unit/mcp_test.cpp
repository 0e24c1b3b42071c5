#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <array>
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

/// Writes valid JSON in all the spellings that an encoder may choose.
class Author {
public:
    explicit Author(unsigned seed) : dice_(seed) {}

    std::size_t below(std::size_t bound) { return dice_() % bound; }

    std::string value(int depth) {
        switch (below(depth > 0 ? 5 : 3)) {
        case 0: return string();
        case 1: return pick({"0", "-0", "17", "-3.25", "1e3", "2E-2", "0.5e+1"});
        case 2: return pick({"true", "false", "null"});
        case 3: return list("[", "]", [&] { return value(depth - 1); });
        default: return object(depth);
        }
    }

    std::string object(int depth) {
        return list("{", "}", [&] {
            auto member = pick({R"("id")", R"("name")", R"("n\u0061me")", R"("_meta")", R"("")"});
            member += space() + ":";
            member += space();
            return member + value(depth - 1);
        });
    }

    std::string string() {
        std::string text = "\"";
        for (auto left = below(6); left > 0; --left) {
            text += pick({"a", "é", R"(\")", R"(\\)", R"(\/)", R"(\n)", R"(\u0041)", R"(\u20ac)",
                          R"(\ud83d\ude00)", "{", "]", ",", ":", " "});
        }
        return text + '"';
    }

    std::string message() {
        Strings members{R"("jsonrpc":"2.0")", R"("x":)" + value(2)};
        members.push_back(R"("id" :)" + (below(2) == 0 ? string() : std::to_string(below(99))));
        if (below(2) == 0) {
            members.push_back(R"("method": )" + string());
            members.push_back(R"("params":)" + object(4));
        } else {
            members.push_back(pick({R"("result":)", R"("err\u006fr":)"}));
            members.back() += object(4);
        }
        for (std::size_t at = 1; at < members.size(); ++at) {
            std::swap(members[at], members[below(at + 1)]);
        }
        return space() + "{" + join(members, ",") + "}";
    }

private:
    std::string pick(std::initializer_list<const char*> choices) {
        return choices.begin()[below(choices.size())];
    }
    std::string space() { return pick({"", "", "", " ", "\t", "\r"}); }

    template <typename Item>
    std::string list(std::string text, std::string_view closer, Item item) {
        for (auto left = below(4); left > 0; --left) {
            text += space();
            text += item();
            text += left > 1 ? "," : "";
        }
        return text.append(space()).append(closer);
    }

    std::mt19937 dice_;
};

bool agrees(std::string_view found, const Json& object, const char* key) {
    return object.contains(key) ? !found.empty() && Json::parse(found) == object[key]
                                : found.empty();
}

TEST_CASE("on valid JSON the scanner agrees with nlohmann/json") {
    for (unsigned seed = 0; seed < 1500; ++seed) {
        Author author(seed);
        const auto text = author.message();
        CAPTURE(text);
        const auto parsed = Json::parse(text);
        const auto message = scan(text);
        const auto* outcome = parsed.contains("error") ? "error" : "result";
        const auto* body = parsed.contains("method") ? "params" : outcome;
        REQUIRE(message.fault == Fault::none);
        REQUIRE(message.kind == (parsed.contains("method") ? Kind::request : Kind::response));
        REQUIRE(message.is_error == parsed.contains("error"));
        REQUIRE(agrees(message.id, parsed, "id"));
        REQUIRE(agrees(message.method_name, parsed, "method"));
        REQUIRE(agrees(message.body, parsed, body));
        REQUIRE(agrees(message.name, parsed[body], "name"));
        REQUIRE(agrees(message.meta, parsed[body], "_meta"));

        const auto quoted = author.string();
        REQUIRE(json::unquote(quoted) == Json::parse(quoted).get<std::string>());
        REQUIRE(Json::parse(json::quote(json::unquote(quoted))) == Json::parse(quoted));
    }
}

TEST_CASE("with one byte of structure spoilt, the scanner and nlohmann/json still agree") {
    for (unsigned seed = 0; seed < 3000; ++seed) {
        Author author(seed);
        auto text = author.value(4);
        const auto at = author.below(text.size());
        text[at] = std::string_view("{}[],:\" 0-.e")[author.below(12)];
        CAPTURE(text);
        const bool is_taken = scan(text).fault != Fault::not_json;
        // The inside of strings is not checked, and neither is the size of numbers.
        const bool may_differ =
            is_taken && text.find_first_of("\\\t\r\xC3\xA9") != std::string::npos;
        REQUIRE((is_taken == Json::accept(text) || may_differ));
    }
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
    CHECK(joined(splice.replace(text.substr(4, 3), "2")) == "1 2 3");
    CHECK_THROWS_AS(splice.replace(std::string("one"), "1"), std::logic_error);
}

TEST_CASE("any split of the input gives the same lines") {
    for (unsigned seed = 0; seed < 300; ++seed) {
        Author author(seed);
        const auto limit = 20 + author.below(200);
        std::string stream;
        Strings ids;
        for (int count = 0; count < 8; ++count) {
            const auto text = author.message();
            ids.emplace_back(scan(text).id);
            stream += text + std::array{"\n", "\r\n", "\n \n"}.at(author.below(3));
        }
        Strings reads;
        for (std::size_t at = 0; at < stream.size(); at += reads.back().size()) {
            reads.push_back(stream.substr(at, author.below(1U << author.below(9)) + 1));
        }
        CAPTURE(stream);
        const auto lines = frame(reads, limit);
        REQUIRE(lines == frame({stream}, limit));
        REQUIRE(lines.size() == ids.size());
        for (std::size_t at = 0; at < lines.size(); ++at) {
            REQUIRE(scan(std::string_view(lines[at]).substr(lines[at].find('{'))).id == ids[at]);
        }
    }
}

TEST_CASE("a line past the limit leaves its envelope, and the next line is whole") {
    CHECK(frame({"12345\n123456", "\n"}, 5) == Strings{"12345", "outline 123456"});
    CHECK(frame({R"({"params":{"a":["}\""]},"id":7})", "\nnext\n"}, 8) ==
          Strings{R"(outline {"params":{},"id":7})", "next"});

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

TEST_CASE("a buffer is a queue of bytes through growth, sliding and release") {
    Author author(1);
    Buffer buffer;
    std::string model;
    for (int turn = 0; turn < 2000; ++turn) {
        const auto bytes = std::string(author.below(1U << author.below(19)), 'a') + author.string();
        buffer.append(bytes);
        model += bytes;
        const auto count = author.below(8) == 0 ? model.size() : author.below(model.size());
        buffer.consume(count);
        model.erase(0, count);
        REQUIRE((buffer.view() == model));
    }
}

}  // namespace
}  // namespace mcpvisor::mcp
