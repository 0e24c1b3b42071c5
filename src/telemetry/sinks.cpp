#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "exporter.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/tcp.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::telemetry {
namespace {

/// Reads the response to one HTTP request. It blocks, and throws an `Error`.
class Response {
public:
    explicit Response(io::TcpClient& connection) : connection_(connection) {}

    /// The head of the final response.
    std::string read_head() {
        constexpr std::string_view blank_line = "\r\n\r\n";
        while (true) {
            while (!contains(unread_, blank_line)) {
                if (!read_more()) {
                    throw Error("its answer is cut short, or is not HTTP");
                }
            }
            auto head = unread_.substr(0, unread_.find(blank_line));
            unread_.erase(0, head.size() + blank_line.size());
            if (!head.starts_with("HTTP/1.1 1")) {
                return head;
            }
        }
    }

    /// The JSON object in the body, which is small enough for one chunk; empty if there is none.
    std::string read_object() {
        while (true) {
            const auto rest = unread_.substr(std::min(unread_.find('{'), unread_.size()));
            if (const auto object = json::Cursor(rest).value(); !object.empty() || !read_more()) {
                return std::string(object);
            }
        }
    }

private:
    bool read_more() {
        const auto bytes = connection_.read();
        unread_ += bytes;
        received_ += bytes.size();
        return !bytes.empty() && received_ <= 64 * kib;
    }

    io::TcpClient& connection_;
    std::string unread_;
    std::size_t received_ = 0;
};

/// A collector may take a request, and yet refuse some of its spans.
Attempt judge_success(std::string_view body) {
    const auto count = json::text_of(json::find(body, {"partialSuccess", "rejectedSpans"}));
    const auto rejected = parse_integer<std::uint64_t>(count).value_or(0);
    return rejected == 0 ? Attempt{}
                         : Attempt{.failure = "it rejected " + counted(rejected, "span"),
                                   .rejected = rejected};
}

Attempt judge_reply(io::TcpClient& connection) {
    Response response(connection);
    const auto lower = lowercase(response.read_head());
    const auto words = split(lower, " :\r\n");
    const int status = words.size() > 1 ? parse_integer<int>(words[1]).value_or(0) : 0;
    const auto number_in = [&](std::string_view field) {
        const auto name = std::ranges::find(words, field);
        return words.end() - name > 1 ? parse_integer<unsigned>(name[1]) : std::nullopt;
    };
    if (status / 100 == 2) {
        const bool has_json = status == 200 && contains(lower, "application/json") &&
                              number_in("content-length") != 0U;
        return has_json ? judge_success(response.read_object()) : Attempt{};
    }
    Attempt attempt{fmt::format("it answered with status {}", status)};
    attempt.may_pass = std::ranges::count(std::array{429, 502, 503, 504}, status) > 0;
    if (const auto seconds = number_in("retry-after")) {
        attempt.retry_after = std::chrono::seconds(*seconds);
    }
    return attempt;
}

}  // namespace

Sink file_sink(std::string path) {
    return [path = std::move(path)](const std::string& request, const std::atomic<bool>&) {
        if (const auto error = io::append_to_private_file(path, request, io::Links::follow)) {
            return Attempt{fmt::format("can't write {}: {}", path, error.message())};
        }
        return Attempt{};
    };
}

Sink collector_sink(const std::string& url, const Environment& headers, Duration timeout) {
    constexpr std::string_view scheme = "http://";
    const auto rest = url.starts_with(scheme) ? url.substr(scheme.size()) : "";
    const auto authority = rest.substr(0, rest.find(url_slash));
    const auto colon = authority.rfind(':');
    const bool has_port = colon != std::string::npos && !authority.ends_with(']');
    auto host = has_port ? authority.substr(0, colon) : authority;
    const auto port = has_port ? authority.substr(colon + 1) : "80";
    std::erase_if(host, [](char byte) { return byte == '[' || byte == ']'; });
    if (host.empty() || contains(host, "@") || !parse_integer<std::uint16_t>(port) ||
        printable(url) != url || contains(url, " ")) {
        throw Error("the collector's URL must be like http://localhost:4318",
                    "for TLS or a password, post to a local collector that forwards",
                    ExitStatus::usage);
    }
    const auto target = rest.substr(authority.size());
    auto head = fmt::format(
        "POST {} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json\r\nConnection: close\r\n",
        target.empty() ? std::string(url_slash) : target, authority);
    for (const auto& [name, value] : headers) {
        head += printable(fmt::format("{}: {}", name, value)) + "\r\n";
    }
    platform::confine_lookups();
    return [=](const std::string& request, const std::atomic<bool>& cancelled) {
        using Clock = std::chrono::steady_clock;
        const Instant deadline = timeout == 0s ? never : Clock::now() + timeout;
        Attempt attempt;
        try {
            io::TcpClient connection(host, port, [&] {
                if (cancelled || Clock::now() >= deadline) {
                    throw Error("it didn't answer in time");
                }
            });
            connection.write(fmt::format("{}Content-Length: {}\r\n\r\n", head, request.size()));
            connection.write(request);
            attempt = judge_reply(connection);
        } catch (const Error& error) {
            attempt = {.failure = error.what(), .may_pass = true};
        }
        if (!attempt.failure.empty()) {
            attempt.failure = fmt::format("can't post to {}: {}", authority, attempt.failure);
        }
        return attempt;
    };
}

}  // namespace mcpvisor::telemetry
