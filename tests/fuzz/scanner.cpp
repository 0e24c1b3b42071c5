#include <algorithm>
#include <array>
#include <functional>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "oracle.hpp"
#include "targets.hpp"

namespace mcpvisor::fuzz {
namespace {

using mcp::Message;

using Framed = std::vector<std::pair<std::string, bool>>;

Framed frame(const std::vector<std::string_view>& reads, std::size_t limit) {
    mcp::Framer framer(limit);
    Framed lines;
    for (const auto read : reads) {
        const Fenced copy(read);
        auto bytes = copy.view();
        while (const auto line = framer.next(bytes)) {
            lines.emplace_back(line->text, line->is_outline);
        }
        require(bytes.empty(), "the framer takes all that it is given");
    }
    return lines;
}

void check_framing(std::string_view input) {
    Dice dice(input);
    const auto limit = 1 + dice.below((2 * input.size()) + 1);
    const auto lines = frame({input}, limit);
    require(lines == frame(dice.cut(input), limit), "any chunking gives the same lines");

    auto whole = split(input.substr(0, input.rfind('\n') + 1), "\n");
    std::erase_if(whole, [&](auto line) { return line.size() <= limit && trim(line).empty(); });
    const auto is_kept = [&](const auto& line, std::string_view sent) {
        return sent.size() > limit ? line.second : !line.second && line.first == sent;
    };
    require(std::ranges::equal(lines, whole, is_kept), "a line is unchanged unless it is too long");
}

/// The length of the string that opens `text`; more than there is if it never closes.
std::size_t string_length(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at + 1;
}

/// The text without the scanner's three liberties: the inside of strings, the size of numbers,
/// and the words for those that aren't finite.
std::string skeleton_of(std::string_view text) {
    constexpr std::array<std::string_view, 3> words{"NaN", "Infinity", "-Infinity"};
    std::string skeleton;
    while (!text.empty()) {
        const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
        const auto* word = std::ranges::find_if(words, [&](auto w) { return text.starts_with(w); });
        auto length = std::max<std::size_t>(digits, 1);
        if (text.starts_with('"')) {
            length = string_length(text);
            skeleton += length > text.size() ? "\"" : "\"\"";
        } else if (word != words.end()) {
            length = word->size();
            skeleton += "null";
        } else {
            skeleton += text.substr(0, std::min<std::size_t>(length, 2));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return skeleton;
}

void check_views(const Message& message) {
    for (const auto view :
         {message.id, message.method_name, message.body, message.meta, message.name, message.uri,
          message.task, message.task_id, message.ttl}) {
        require(view.empty() || (std::less_equal{}(message.text.begin(), view.begin()) &&
                                 std::less_equal{}(view.end(), message.text.end())),
                "each field is a view of the text");
    }
}

void check_body(const Message& message, const Json& body) {
    require(body.is_null() ? message.body.empty() || message.body == "null"
                           : parse_strictly(message.body) == body,
            "the body is the params, the result or the error");
    require(is_member(message.meta, body, "_meta") && is_member(message.name, body, "name") &&
                is_member(message.uri, body, "uri") && is_member(message.task, body, "task") &&
                is_member(message.task_id, body, "taskId") && is_member(message.ttl, body, "ttlMs"),
            "the members of the body are those that the receiver will see");
    require(message.is_tool_error == (member_of(body, "isError") == true), "isError is seen");
}

void check_envelope(const Message& message, const Json& parsed) {
    using enum Message::Kind;
    const auto& id = member_of(parsed, "id");
    const auto& method = member_of(parsed, "method");
    const auto& error = member_of(parsed, "error");
    const bool has_id = id.is_string() || id.is_number();
    require(has_id ? is_member(message.id, parsed, "id") : message.id.empty(), "the id is found");
    require(is_member(message.method_name, parsed, "method"), "the method is found");

    if (method.is_string()) {
        const bool is_known = message.method != mcp::Method::other;
        require(!is_known || method == Json(mcp::name_of(message.method)),
                "the method is the one named");
        const bool is_notice =
            !parsed.contains("id") ||
            (!has_id && is_known && mcp::name_of(message.method).starts_with("notifications/"));
        require(message.kind == (is_notice ? notification : request), "an id makes a request");
        require(!message.is_error, "only a response is an error");
        check_body(message, member_of(parsed, "params"));
    } else if (parsed.contains("result") || !error.is_null()) {
        require(message.kind == response, "an outcome makes a response");
        require(message.is_error == !error.is_null(), "an error outweighs a result");
        check_body(message, message.is_error ? error : member_of(parsed, "result"));
    } else {
        require(message.kind == unknown, "a message has a method or an outcome");
    }
    const bool is_rpc = member_of(parsed, "jsonrpc") == "2.0" && message.kind != unknown &&
                        (has_id || message.kind != request);
    require(message.fault == (is_rpc ? Message::Fault::none : Message::Fault::not_rpc),
            "just what is JSON-RPC has no fault");
}

void check_helpers(std::string_view text, const Json& parsed) {
    if (parsed.is_string()) {
        require(parsed == Json(json::unquote(trim(text))), "a string is decoded");
        require(parse_strictly(json::quote(parsed.get<std::string>())) == parsed, "and encoded");
        require(json::same_scalar(trim(text), parsed.dump()), "its spelling doesn't matter");
    } else if (parsed.is_array()) {
        require(std::ranges::equal(json::elements(text), parsed, {}, parse_strictly),
                "the elements of an array are found");
    } else if (parsed.is_object()) {
        for (const auto& [key, value] : parsed.items()) {
            const auto found = json::member(text, key);
            require(parse_strictly(found) == value, "each member is found");
            if (value.is_string()) {
                check_helpers(found, value);
            }
        }
        auto edited = parsed;
        if (!edited["params"].is_object()) {
            edited["params"] = Json::object();
        }
        edited["params"]["name"] = 7;
        require(parse_strictly(json::with(text, {"params", "name"}, "7")) == edited,
                "an edit changes one value");
    }
}

void check_splice(const Message& message) {
    const auto text = concatenate(mcp::Splice(message.text)
                                      .replace(message.name, R"("other")")
                                      .replace(message.id, "1234567")
                                      .pieces());
    const auto spliced = mcp::scan(text);
    require(spliced.fault == Message::Fault::none && spliced.kind == message.kind &&
                spliced.id == (message.id.empty() ? "" : "1234567") &&
                spliced.name == (message.name.empty() ? "" : R"("other")"),
            "a splice swaps the values");
    const auto back = concatenate(mcp::Splice(text)
                                      .replace(spliced.id, message.id)
                                      .replace(spliced.name, message.name)
                                      .pieces());
    require(back == message.text, "a splice leaves all other bytes alone");
}

void check_outline(std::string_view text) {
    const auto ids_in = [](const mcp::Line& line) {
        Strings ids;
        mcp::unpack(line, [&](const Message& one) { ids.emplace_back(one.id); });
        return ids;
    };
    mcp::Outline outline;
    outline.add(text);
    const auto ids = ids_in({text});
    const auto is_cut = [](const std::string& id) { return id.size() > kib; };
    require(ids_in({outline.text(), true}) == ids || std::ranges::any_of(ids, is_cut),
            "an outline keeps every id");
}

void check_message(std::string_view line) {
    const Fenced copy(line);
    const auto message = mcp::scan(copy.view());
    check_views(message);
    if (message.fault == Message::Fault::too_deep) {
        return;
    }
    require((message.fault == Message::Fault::not_json) ==
                parse_strictly(skeleton_of(line)).is_discarded(),
            "the scanner takes just what has the structure of JSON");
    if (const auto parsed = parse_strictly(line); !parsed.is_discarded()) {
        check_helpers(message.text, parsed);
        require(parsed.is_array() == (message.kind == Message::Kind::batch), "an array is a batch");
        if (parsed.is_object()) {
            check_envelope(message, parsed);
        }
    }
    if (message.fault == Message::Fault::none) {
        check_splice(message);
        check_outline(line);
    }
    const auto glued = mcp::find_glued_answer(copy.view());
    require(glued.empty() ||
                (line.ends_with(glued) && mcp::scan(glued).kind == Message::Kind::response),
            "a glued answer is a response that ends its line");
}

}  // namespace

void check_scanner(std::string_view input) {
    check_framing(input);
    require(json::unquote(json::quote(input)) == input, "any bytes survive quoting");
    const auto lines = split(input, "\n");
    std::ranges::for_each(lines, check_message);
    if (lines.size() != 1) {
        check_message(input);  // an HTTP body may span lines
    }
}

}  // namespace mcpvisor::fuzz
