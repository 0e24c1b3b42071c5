#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/wire/message.hpp"

namespace mcpvisor::wire {

/// The request line and the fields together; also a chunk's header, and the trailer.
inline constexpr std::size_t longest_head = 64 * kib;

/// Reads one HTTP/1.x request. It stops after the head, so that a request can be turned away
/// before any of its body is kept.
class Parser final : boost::beast::http::basic_parser<true> {
public:
    enum class Progress : std::uint8_t { needs_more, has_head, has_request, failed };

    Parser() {
        header_limit(longest_head);
        body_limit(std::numeric_limits<std::uint64_t>::max());  // ours is known only later
    }

    /// Takes what it can from `input`. The rest must be given again, with what follows it.
    Progress read(std::string_view& input) {
        while (!failure_ && !is_done() && !input.empty()) {
            const bool had_head = is_header_done();
            const bool took_any = step(input);
            if (!failure_ && !had_head && is_header_done()) {
                check_head();
                return failure_ ? Progress::failed : Progress::has_head;
            }
            if (!took_any) {
                break;
            }
        }
        if (failure_) {
            return Progress::failed;
        }
        return is_done() ? Progress::has_request : Progress::needs_more;
    }

    /// After `has_head`. Returns false if the body is known to be longer.
    bool limit_body(std::size_t limit) {
        longest_body_ = limit;
        return content_length().value_or(0) <= limit;
    }

    Request& request() { return request_; }
    /// After `failed`.
    Status failure() const { return failure_.value_or(Status::bad_request); }
    bool keeps_alive() const { return is_done() && !failure_ && !is_http_1_0_ && keep_alive(); }
    bool is_http_1_0() const { return is_http_1_0_; }

private:
    using Text = boost::beast::string_view;
    using Field = boost::beast::http::field;
    using Fault = boost::beast::http::error;
    using ErrorCode = boost::beast::error_code;

    bool step(std::string_view& input) {
        const bool is_in_head = !is_header_done();
        // Beast 1.81 aborts on the end of an empty chunked body in pieces. None is shorter than
        // this.
        constexpr std::string_view last_chunk = "0\r\n\r\n";
        if (!is_in_head && chunked() && request_.body.empty() && input.starts_with('0') &&
            input.size() < last_chunk.size()) {
            return false;
        }
        ErrorCode error;
        const auto taken = put(boost::asio::const_buffer(input.data(), input.size()), error);
        input.remove_prefix(taken);
        head_size_ += is_in_head ? taken : 0;

        // Beast's own limit is for each call, and leaves out chunk headers.
        const bool is_waiting = error == Fault::need_more;
        const auto held = (is_in_head ? head_size_ : 0) + (is_waiting ? input.size() : 0);
        // Newer versions do cut off a chunk header that goes on and on, and call that a bad one.
        const bool is_endless =
            error == Fault::bad_chunk_extension && input.find("\r\n", 2) == std::string_view::npos;
        if (held > longest_head || is_endless || error == Fault::header_limit) {
            failure_ = Status::fields_too_large;
        } else if (error && !is_waiting) {
            failure_ = Status::bad_request;
        }
        return taken > 0;
    }

    void check_head() {
        // Beast takes a coding that it doesn't know for an empty body.
        if (const auto coding = request_.field("transfer-encoding")) {
            if (lowercase(*coding) != "chunked") {
                failure_ = Status::not_implemented;
            } else if (is_http_1_0_) {
                failure_ = Status::bad_request;
            }
        }
        if (!request_.field("host") && !is_http_1_0_) {
            failure_ = Status::bad_request;
        }
        constexpr std::string_view scheme = "http://";
        if (request_.target.starts_with(scheme)) {
            const auto path = request_.target.find('/', scheme.size());
            request_.fields["host"] = request_.target.substr(0, path).substr(scheme.size());
            request_.target.erase(0, path);
        }
    }

    void on_request_impl(boost::beast::http::verb, Text method, Text target, int version,
                         ErrorCode&) override {
        request_.method.assign(method.data(), method.size());
        request_.target.assign(target.data(), target.size());
        is_http_1_0_ = version == 10;
    }

    void on_field_impl(Field, Text name, Text value, ErrorCode&) override {
        // A trailer comes after the request was let in, so it may not speak for it.
        if (!is_header_done()) {
            const auto [field, is_new] =
                request_.fields.try_emplace(lowercase({name.data(), name.size()}));
            field->second.append(is_new ? "" : ", ").append(value.data(), value.size());
        }
    }

    std::size_t on_body_impl(Text bytes, ErrorCode&) override {
        if (bytes.size() > longest_body_ - request_.body.size()) {
            failure_ = Status::content_too_large;
        } else {
            request_.body.append(bytes.data(), bytes.size());
        }
        return bytes.size();
    }

    std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, ErrorCode& error) override {
        return on_body_impl(bytes, error);
    }

    // Newer versions of Beast call this for a trailer; older ones have nothing to override.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif
    [[maybe_unused]] void on_trailer_field_impl(Field, Text, Text, ErrorCode&) {}
#ifdef __clang__
#pragma clang diagnostic pop
#endif
    void on_response_impl(int, Text, int, ErrorCode&) override {}
    void on_header_impl(ErrorCode&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, ErrorCode&) override {}
    void on_chunk_header_impl(std::uint64_t, Text, ErrorCode&) override {}
    void on_finish_impl(ErrorCode&) override {}

    Request request_;
    std::optional<Status> failure_;
    std::size_t longest_body_ = 0;
    std::size_t head_size_ = 0;
    bool is_http_1_0_ = false;
};

}  // namespace mcpvisor::wire
