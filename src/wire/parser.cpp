#include "parser.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include <limits>
#include <optional>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::wire {

namespace beast = boost::beast;

class Parser::Engine final : public beast::http::basic_parser<true> {
public:
    Engine() {
        header_limit(longest_head);
        body_limit(std::numeric_limits<std::uint64_t>::max());  // ours is known only later
    }

    Progress read(std::string_view& input) {
        while (!failure && !is_done() && !input.empty()) {
            const bool had_head = is_header_done();
            const bool took_any = step(input);
            if (!failure && !had_head && is_header_done()) {
                check_head();
                return failure ? Progress::failed : Progress::has_head;
            }
            if (!took_any) {
                break;
            }
        }
        if (failure) {
            return Progress::failed;
        }
        return is_done() ? Progress::has_request : Progress::needs_more;
    }

    Request request;
    std::optional<Status> failure;
    std::size_t longest_body = 0;
    bool is_http_1_0 = false;

private:
    using Text = beast::string_view;
    using ErrorCode = beast::error_code;

    bool step(std::string_view& input) {
        const bool is_in_head = !is_header_done();
        // Beast 1.81 aborts on the end of an empty chunked body in pieces. None is shorter than
        // this.
        constexpr std::string_view last_chunk = "0\r\n\r\n";
        if (!is_in_head && chunked() && request.body.empty() && input.starts_with('0') &&
            input.size() < last_chunk.size()) {
            return false;
        }
        ErrorCode error;
        const auto taken = put(boost::asio::const_buffer(input.data(), input.size()), error);
        input.remove_prefix(taken);
        head_size_ += is_in_head ? taken : 0;

        // Beast's own limit is for each call, and leaves out chunk headers.
        const bool is_waiting = error == beast::http::error::need_more;
        const auto held = (is_in_head ? head_size_ : 0) + (is_waiting ? input.size() : 0);
        // Newer versions do cut off a chunk header that goes on and on, and call that a bad one.
        const bool is_endless = error == beast::http::error::bad_chunk_extension &&
                                input.find("\r\n", 2) == std::string_view::npos;
        if (held > longest_head || is_endless || error == beast::http::error::header_limit) {
            failure = Status::fields_too_large;
        } else if (error && !is_waiting) {
            failure = Status::bad_request;
        }
        return taken > 0;
    }

    void check_head() {
        // Beast takes a coding that it doesn't know for an empty body.
        if (const auto coding = request.field("transfer-encoding")) {
            if (lowercase(*coding) != "chunked") {
                failure = Status::not_implemented;
            } else if (is_http_1_0) {
                failure = Status::bad_request;
            }
        }
        if (!request.field("host") && !is_http_1_0) {
            failure = Status::bad_request;
        }
        constexpr std::string_view scheme = "http://";
        if (request.target.starts_with(scheme)) {
            const auto path = request.target.find('/', scheme.size());
            request.fields["host"] = request.target.substr(0, path).substr(scheme.size());
            request.target.erase(0, path);
        }
    }

    void on_request_impl(beast::http::verb, Text method, Text target, int version,
                         ErrorCode&) override {
        request.method.assign(method.data(), method.size());
        request.target.assign(target.data(), target.size());
        is_http_1_0 = version == 10;
    }

    void add_field(Text name, Text value) {
        const auto [field, is_new] =
            request.fields.try_emplace(lowercase({name.data(), name.size()}));
        field->second.append(is_new ? "" : ", ").append(value.data(), value.size());
    }

    void on_field_impl(beast::http::field, Text name, Text value, ErrorCode&) override {
        // A trailer comes after the request was let in, so it may not speak for it.
        if (!is_header_done()) {
            add_field(name, value);
        }
    }

    std::size_t on_body_impl(Text bytes, ErrorCode&) override {
        if (bytes.size() > longest_body - request.body.size()) {
            failure = Status::content_too_large;
        } else {
            request.body.append(bytes.data(), bytes.size());
        }
        return bytes.size();
    }

    std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, ErrorCode& error) override {
        return on_body_impl(bytes, error);
    }

    // Newer versions of Beast call this for a trailer; older ones have nothing to override.
#ifdef __clang__
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif
    [[maybe_unused]] void on_trailer_field_impl(beast::http::field, Text, Text, ErrorCode&) {}
    void on_response_impl(int, Text, int, ErrorCode&) override {}
    void on_header_impl(ErrorCode&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, ErrorCode&) override {}
    void on_chunk_header_impl(std::uint64_t, Text, ErrorCode&) override {}
    void on_finish_impl(ErrorCode&) override {}

    std::size_t head_size_ = 0;
};

Parser::Parser() : engine_(std::make_unique<Engine>()) {}

Parser::~Parser() = default;

Parser::Progress Parser::read(std::string_view& input) {
    return engine_->read(input);
}

bool Parser::limit_body(std::size_t limit) {
    engine_->longest_body = limit;
    return engine_->content_length().value_or(0) <= limit;
}

Request& Parser::request() {
    return engine_->request;
}

Status Parser::failure() const {
    return engine_->failure.value_or(Status::bad_request);
}

bool Parser::is_done() const {
    return engine_->is_done() && !engine_->failure;
}

bool Parser::keeps_alive() const {
    return is_done() && !is_http_1_0() && engine_->keep_alive();
}

bool Parser::is_http_1_0() const {
    return engine_->is_http_1_0;
}

}  // namespace mcpvisor::wire
