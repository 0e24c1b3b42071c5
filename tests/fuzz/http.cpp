#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "http/mirror.hpp"
#include "http/post.hpp"
#include "mcpvisor/wire/connection.hpp"
#include "oracle.hpp"
#include "targets.hpp"
#include "wire/parser.hpp"

namespace mcpvisor::fuzz {
namespace {

using wire::Request;
using wire::Status;

constexpr std::size_t longest_body = 1000;

struct Received {
    std::optional<Request> request;  ///< unset if it was refused, or has not ended
    std::size_t length = 0;
    bool is_http_1_0 = false;
};

Received receive(const std::vector<std::string_view>& reads) {
    using enum wire::Parser::Progress;
    wire::Parser parser;
    std::string unread;
    std::size_t length = 0;
    for (const auto read : reads) {
        const Fenced copy(unread.append(read));
        auto input = copy.view();
        auto progress = parser.read(input);
        if (progress == has_head) {
            progress = parser.limit_body(longest_body) ? parser.read(input) : failed;
        }
        length += unread.size() - input.size();
        unread = input;
        if (progress == has_request) {
            return {parser.request(), length, parser.is_http_1_0()};
        }
        if (progress == failed) {
            break;
        }
    }
    return {};
}

bool is_same(const Request& a, const Request& b) {
    return a.method == b.method && a.target == b.target && a.fields == b.fields && a.body == b.body;
}

void check_parsed(const Request& request) {
    require(request.body.size() <= longest_body, "a body keeps to its limit");
    for (const auto& [name, value] : request.fields) {
        require(name == lowercase(name) && !name.empty(), "a field's name is in lower case");
        // Some are echoed in the response.
        require((name + value).find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos,
                "no field can start another");
    }
    const auto length = request.field("content-length");
    const auto coding = request.field("transfer-encoding");
    require(!length || !coding, "a body's end is never in doubt");
    for (const auto stated : split(length.value_or(coding ? "" : "0"), ", \t")) {
        require(parse_integer<std::size_t>(stated) == request.body.size(),
                "a body is as long as it says");
    }
}

/// Answers each request with an event that holds its body.
class EventEcho final : public wire::Connection::Host {
public:
    explicit EventEcho(io::Loop& loop) : loop_(loop) {}

    void on_head(wire::Connection& connection, const Request&) override {
        connection.read_body(longest_body);
    }
    void on_request(wire::Connection& connection, Request request) override {
        connection.attend({}, 60s);
        connection.send_event("message", Dice(request.body).cut(request.body));
        connection.end_events();
    }
    void on_closed(wire::Connection&) override { loop_.stop(); }

private:
    io::Loop& loop_;
};

std::string response_to(std::string_view request) {
    std::array<int, 2> ends{};
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a socket to spare");
    const io::Fd client(ends[0]);
    fcntl(client.get(), F_SETFL, O_NONBLOCK);
    io::Loop loop;
    EventEcho host(loop);
    const wire::Connection connection(loop, io::Fd(ends[1]), host);
    require(!io::write_all(client.get(), request), "the request fits the socket's buffer");
    shutdown(client.get(), SHUT_WR);
    loop.run();
    std::string response(2 * longest_body, '\0');
    response.resize(std::max<ssize_t>(recv(client.get(), response.data(), response.size(), 0), 0));
    return response;
}

void check_events(std::string_view sent, const Received& received) {
    auto data = received.request->body;
    std::ranges::replace_if(data, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
    const auto event = "event: message\ndata: " + data + "\n\n";
    const auto body =
        received.is_http_1_0 ? event : fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", event.size(), event);
    const auto response = response_to(sent);
    if (!received.request->accepts(wire::events_type)) {
        require(contains(response, " 202 "), "no stream goes to one who doesn't accept it");
        return;
    }
    const auto start = std::min(response.find("HTTP/1.1 200 OK\r\n"), response.size());
    require(response.substr(std::min(response.find("\r\n\r\n", start), response.size())) ==
                "\r\n\r\n" + body,
            "any data makes exactly one event");
}

void check_refusal(const http::Refusal& refusal) {
    const auto message = mcp::scan(refusal.body);
    require(refusal.status >= Status::bad_request && message.is_error &&
                message.fault == mcp::Message::Fault::none,
            "a refusal is a JSON-RPC error");
}

bool names_this_machine(std::string_view authority) {
    const auto text = lowercase(authority);
    const auto host = text.substr(0, text.starts_with('[') ? text.find(']') + 1 : text.find(':'));
    const auto is_made_of = [&](const char* bytes) {
        return host.find_first_not_of(bytes) == std::string::npos;
    };
    return host == "localhost" || host == "mcp.test" ||
           (host.starts_with("127.") && is_made_of("0123456789.")) ||
           (host.starts_with('[') && is_made_of("[]:.01") && host.ends_with("1]") &&
            std::ranges::count(host, '1') == 1);
}

void check_access(const Request& request, const http::Route& route) {
    const http::Access access{{"127.0.0.1", 8931}, "s3cret", {"https://app.test"}, {"mcp.test"}};
    const auto credentials = request.field("authorization").value_or("");
    const bool has_token =
        lowercase(credentials).starts_with("bearer ") && trim(credentials.substr(6)) == "s3cret";
    const bool needs_token = !route.is_probe() && request.method != "OPTIONS";
    if (const auto refusal = access.check(request, route)) {
        check_refusal(*refusal);
        require(has_token ? refusal->status != Status::unauthorized
                          : !needs_token || refusal->status == Status::unauthorized ||
                                refusal->status == Status::forbidden,
                "the token opens the door, and a stranger learns nothing");
        return;
    }
    require(has_token || !needs_token, "nobody gets in without the token");
    require(names_this_machine(request.field("host").value_or("localhost")), "nor by another name");
    const auto origin = lowercase(request.field("origin").value_or("https://app.test"));
    require(origin == "https://app.test" ||
                (origin.starts_with("http://") && names_this_machine(origin.substr(7)) &&
                 parse_integer<int>(origin.substr(origin.rfind(':') + 1)) == 8931),
            "nor from a foreign page");
}

std::string in_base64(std::string_view bytes) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string digits;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const auto byte = [&](std::size_t at) {
            return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U;
        };
        digits += alphabet[(byte(bit / 8) << 8U | byte((bit / 8) + 1)) >> (10 - (bit % 8)) & 63U];
    }
    return digits.append((4 - (digits.size() % 4)) % 4, '=');
}

/// A proxy that trusts the header and a server that reads the body must see the same.
bool says_the_same(std::optional<std::string_view> header, const Json& value) {
    if (!value.is_primitive() || value.is_null()) {
        return !header;
    }
    const auto text = header ? http::decode_header(*header) : std::nullopt;
    if (text && value.is_number()) {
        return std::strtod(text->c_str(), nullptr) == value.get<double>();
    }
    return text == (value.is_string() ? value.get<std::string>() : value.dump());
}

void check_mirrors(const Request& request, const Json& call) {
    const auto& params = member_of(call, "params");
    const auto& method = member_of(call, "method");
    require(method == Json(request.field("mcp-method").value_or("?")), "Mcp-Method is the method");
    if (method == "tools/call" || method == "resources/read") {
        require(says_the_same(request.field("mcp-name"),
                              member_of(params, method == "tools/call" ? "name" : "uri")),
                "Mcp-Name is the name that the server will see");
    }
    http::MirroredArguments mirrored;
    mirrored.learn(R"({"tools":[{"name":"query","inputSchema":{"properties":{
        "where":{"properties":{"region":{"x-mcp-header":"Region"}}}}}}]})");
    const auto& region = member_of(member_of(member_of(params, "arguments"), "where"), "region");
    if (const auto refusal = mirrored.check(request, mcp::scan(request.body))) {
        check_refusal(*refusal);
    } else if (member_of(params, "name") == "query") {
        require(says_the_same(request.field("mcp-param-region"), region),
                "Mcp-Param is the argument that the server will see");
    }
}

void check_post(const Request& request, http::Route::Kind transport) {
    const auto post = http::inspect(request, transport);
    if (post.refusal) {
        check_refusal(*post.refusal);
        return;
    }
    const auto parsed = parse_strictly(request.body);
    if (parsed.is_discarded()) {
        return;
    }
    const auto is_request = [](const Json& one) {
        return member_of(one, "method").is_string() &&
               (member_of(one, "id").is_string() || member_of(one, "id").is_number());
    };
    const auto messages = parsed.is_array() ? parsed : Json::array({parsed});
    require(post.is_batch == parsed.is_array(), "an array is a batch");
    require(post.requests == static_cast<std::size_t>(std::ranges::count_if(messages, is_request)),
            "a post awaits one answer for each request");
    require(post.is_handshake == (is_request(parsed) && parsed["method"] == "initialize"),
            "a handshake comes alone");
    if (post.era == mcp::Era::modern && post.requests > 0) {
        check_mirrors(request, parsed);
    }
}

}  // namespace

void check_http(std::string_view input) {
    const auto whole = receive({input});
    const auto pieced = receive(Dice(input).cut(input));
    require(whole.length == pieced.length, "a request ends in the same place however it is cut");
    if (!whole.request) {
        return;
    }
    const Request& request = *whole.request;
    require(is_same(request, *pieced.request), "a request reads the same however it is cut");
    check_parsed(request);
    if (lowercase(request.field("expect").value_or("100-continue")) == "100-continue") {
        check_events(input.substr(0, whole.length), whole);
    }

    const auto route = http::route_of(request.target);
    const auto back = http::route_of(http::post_target(route, "7"));
    require(back.server == route.server && back.session == "7", "a name survives in a path");
    check_access(request, route);

    require(http::decode_header("=?base64?" + in_base64(request.body) + "?=") == request.body,
            "any bytes survive in a header");
    check_post(request, route.kind);
    if (const auto refusal = http::check_bodiless(request)) {
        check_refusal(*refusal);
    }
    http::MirroredArguments().learn(request.body);  // a server's list is no more trusted
}

}  // namespace mcpvisor::fuzz
