#include <doctest/doctest.h>
#include <fmt/core.h>

#include "http/mirror.hpp"
#include "http/post.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/http/port.hpp"
#include "wire/parser.hpp"

namespace mcpvisor::http {
namespace {

using wire::Status;
using Fields = decltype(wire::Request::fields);

struct Parsed {
    Status status;  ///< `request_timeout` if it is still waiting
    wire::Request request;
    std::string rest;
};

Parsed parse(std::string_view text, std::size_t step, std::size_t longest_body = 100) {
    using enum wire::Parser::Progress;
    wire::Parser parser;
    std::string unread;
    while (!text.empty()) {
        std::string_view input = unread.append(text.substr(0, step));
        text.remove_prefix(std::min(step, text.size()));
        auto progress = parser.read(input);
        if (progress == has_head && !parser.limit_body(longest_body)) {
            return {Status::content_too_large, {}, {}};
        }
        progress = progress == has_head ? parser.read(input) : progress;
        unread = std::string(input);
        if (progress != needs_more) {
            return {progress == failed ? parser.failure() : Status::ok, parser.request(),
                    unread.append(text)};
        }
    }
    return {Status::request_timeout, {}, {}};
}

TEST_CASE("an empty chunked body may come in any pieces") {
    for (std::size_t step = 1; step < 70; ++step) {
        const auto parsed = parse(
            "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", step);
        CHECK(parsed.status == Status::ok);
    }
}

TEST_CASE("a request reads the same however it is cut") {
    for (std::size_t step = 1; step < 140; ++step) {
        const auto [status, request, rest] = parse(
            "POST http://there/mcp?a HTTP/1.1\r\nHost: here\r\nA: 1\r\na:  2 \r\n"
            "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nLate: 1\r\n\r\nGET",
            step);
        REQUIRE(status == Status::ok);
        CHECK(request.target == "/mcp?a");
        CHECK(request.field("host") == "there");
        CHECK(request.field("a") == "1, 2");
        CHECK(!request.field("late"));
        CHECK(request.body == "abc");
        CHECK(rest == "GET");
    }
}

TEST_CASE("a request whose end is in doubt, or that has none, is refused") {
    const std::string chunked = "Transfer-Encoding: chunked\r\n\r\n";
    std::string many_fields;
    while (many_fields.size() <= wire::longest_head) {
        many_fields += "Name: value\r\n";
    }
    const std::vector<std::pair<std::string, Status>> cases{
        {"Content-Length: 1\r\nContent-Length: 2\r\n\r\n", Status::bad_request},
        {"Content-Length: 1\r\n" + chunked, Status::bad_request},
        {"Content-Length : 1\r\n\r\n", Status::bad_request},
        {"Content-Length: 99999999999999999999999\r\n\r\n", Status::bad_request},
        {"Transfer-Encoding: gzip\r\n\r\n", Status::not_implemented},
        {"Content-Length: 101\r\n\r\n", Status::content_too_large},
        {chunked + "65\r\n" + std::string(101, 'x'), Status::content_too_large},
        {chunked + "1;" + std::string(70'000, 'x'), Status::fields_too_large},
        {chunked + "0\r\n" + many_fields + many_fields, Status::fields_too_large},
        {many_fields + "\r\n", Status::fields_too_large},
        {"Name: " + std::string(70'000, 'x'), Status::fields_too_large},
    };
    for (const auto& [ending, status] : cases) {
        for (const std::size_t step : {1000, 1'000'000}) {
            CHECK(parse("POST / HTTP/1.1\r\nHost: h\r\n" + ending, step).status == status);
        }
    }
    CHECK(parse("GET / HTTP/1.1\r\n\r\n", 100).status == Status::bad_request);
    CHECK(parse("GET / HTTP/1.0\r\n\r\n", 100).status == Status::ok);
}

TEST_CASE("the most specific range in Accept decides") {
    const auto accepts_json = [](const char* ranges) {
        return wire::Request{.fields = {{"accept", ranges}}}.accepts(wire::json_type);
    };
    CHECK(accepts_json("text/html, Application/JSON; q=0.5"));
    CHECK(accepts_json("application/*"));
    CHECK(!accepts_json("*/*, application/json;q=0.0"));
    CHECK(!accepts_json("application/json-seq"));
}

TEST_CASE("a route carries any server's name") {
    const std::string name = "a/b c?é%";
    const Route route = route_of(post_target({.server = name}, "id"));
    CHECK(route.kind == Route::Kind::sse);
    CHECK(route.server == name);
    CHECK(route.session == "id");
    CHECK(route_of("/mcp/").kind == Route::Kind::streamable);
    for (const auto* target : {"", "/", "mcp", "/mcpx", "/mcp/a/b", "/mcp/%2", "/mcp/%-1"}) {
        CHECK(route_of(target).kind == Route::Kind::unknown);
    }
}

TEST_CASE("an address is an IP address and a port") {
    CHECK(io::parse_tcp_address("80") == io::TcpAddress{"127.0.0.1", 80});
    CHECK(io::parse_tcp_address("[::1]:0") == io::TcpAddress{"[::1]", 0});
    for (const auto* text : {"", ":80", "::1:80", "name:80", "127.0.0.1", "65536", "-1"}) {
        CHECK_THROWS_AS(io::parse_tcp_address(text), Error);
    }
}

TEST_CASE("only our own names and pages are let in") {
    Access access{{"127.0.0.1", 8931}, "secret", {parse_origin("https://App.test/")}, {"a.test:1"}};
    for (const auto* host : {"LOCALHOST", "localhost:9", "127.0.0.2:1", "[::1]:80", "a.test:1"}) {
        CHECK(access.allows_host(host));
    }
    for (const auto* host : {"", "localhost.test", "127.0.0.1.test", "localhost:1@a.test", "a.test",
                             "localhost, a.test", "192.0.2.1"}) {
        CHECK(!access.allows_host(host));
    }
    CHECK(access.allows_origin("http://localhost:8931"));
    CHECK(access.allows_origin("https://app.test"));
    for (const auto* origin : {"", "null", "http://localhost", "http://127.0.0.2:8931",
                               "http://app.test", "https://app.test.other"}) {
        CHECK(!access.allows_origin(origin));
    }
    CHECK(access.allows_credentials("bearer  secret"));
    for (const auto* guess : {"", "Bearer", "Bearer ", "Bearer secre", "Bearer secretsecret"}) {
        CHECK(!access.allows_credentials(guess));
    }

    access.address.host = "0.0.0.0";
    CHECK(access.allows_host("192.0.2.1:8931"));
    CHECK(!access.allows_host("other.test"));
}

TEST_CASE("a header may be in base64") {
    CHECK(decode_header("=?base64?SGVsbG8sIOS4lueVjA==?=") == "Hello, 世界");
    CHECK(decode_header("=?base64?\?=") == "");
    CHECK(decode_header("=?base64?=") == "=?base64?=");
    CHECK(decode_header("=?BASE64?QQ==?=") == "=?BASE64?QQ==?=");
    for (const auto* value : {"é", "=?base64?QQ?=", "=?base64?Q=Q=?=", "=?base64?Q===?="}) {
        CHECK(!decode_header(value));
    }
}

std::string modern(std::string_view method, std::string_view params) {
    const auto meta =
        json::object({{mcp::meta::version, R"("2026-07-28")"}, {mcp::meta::capabilities, "{}"}});
    return fmt::format(R"({{"jsonrpc":"2.0","id":1,"method":"{}","params":{}}})", method,
                       json::with(params, {"_meta"}, meta));
}

std::string code_of(const std::optional<Refusal>& refused) {
    return refused ? std::string(json::find(refused->body, {"error", "code"})) : "";
}

TEST_CASE("a modern request's headers must agree with its body") {
    const auto code = [](const std::string& body, Fields fields) {
        fields.emplace("mcp-protocol-version", "2026-07-28");
        return code_of(inspect({.fields = fields, .body = body}, Route::Kind::streamable).refusal);
    };
    const auto read = modern("resources/read", R"({"uri":"a:\u00e9"})");
    Fields fields{{"mcp-method", "resources/read"}};
    CHECK(code(read, fields) == "-32020");
    fields["mcp-name"] = "=?base64?YTrDqQ==?=";
    CHECK(code(read, fields).empty());
    CHECK(code("[" + read + "]", fields) == "-32600");
    CHECK(code(json::with(read, {"params", "_meta"}, "{}"), fields) == "-32602");
    fields["mcp-protocol-version"] = "2025-11-25";
    CHECK(code(read, fields) == "-32020");
    CHECK(code(modern("initialize", "{}"), {{"mcp-method", "initialize"}}) == "-32601");
    CHECK(!inspect({.body = read}, Route::Kind::sse).refusal);
}

TEST_CASE("mirrored arguments are compared by value") {
    MirroredArguments mirrored;
    mirrored.learn(R"({"tools":[7, {"name":"t","inputSchema":{"properties":{
        "on": {"x-mcp-header":"On"},
        "list": {"items":{"x-mcp-header":"Unreachable"}},
        "deep": {"properties":{"n":{"x-mcp-header":"N"}}}}}}]})");
    const auto passes = [&](std::string_view arguments, const Fields& fields) {
        const auto call =
            modern("tools/call", json::with(R"({"name":"t"})", {"arguments"}, arguments));
        return !mirrored.check({.fields = fields}, mcp::scan(call));
    };
    CHECK(passes(R"({"on":null,"list":[1]})", {{"mcp-param-other", "x"}}));
    CHECK(passes(R"({"on":true,"deep":{"n":42.0}})",
                 {{"mcp-param-on", "true"}, {"mcp-param-n", "42"}}));
    CHECK(!passes(R"({"deep":{"n":42}})", {{"mcp-param-n", "43"}}));
    CHECK(!passes(R"({"on":false})", {}));
    CHECK(!passes("{}", {{"mcp-param-on", "true"}}));
}

}  // namespace
}  // namespace mcpvisor::http
