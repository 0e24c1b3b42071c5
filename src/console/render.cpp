#include "mcpvisor/console/render.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/json_cursor.hpp"

namespace mcpvisor::console {
namespace {

std::string field(std::string_view object, std::string_view key) {
    return json::unquote(json::member(object, key));
}

std::string size_of_base64(std::string_view quoted) {
    return format_size((quoted.size() - std::min<std::size_t>(quoted.size(), 2)) / 4 * 3);
}

std::string render_resource(std::string_view resource, bool needs_title) {
    const auto blob = json::member(resource, "blob");
    const auto title = fmt::format("[{}{}]", field(resource, "uri"),
                                   blob.empty() ? "" : ", " + size_of_base64(blob));
    return render_text(needs_title || !blob.empty() ? title : "") +
           render_text(field(resource, "text"));
}

std::string render_content(std::string_view item) {
    const auto type = field(item, "type");
    if (type == "text") {
        return render_text(field(item, "text"));
    }
    if (type == "image" || type == "audio") {
        return render_text(fmt::format("[{}, {}, {}]", type, field(item, "mimeType"),
                                       size_of_base64(json::member(item, "data"))));
    }
    if (type == "resource_link") {
        return render_text(fmt::format("[link to {}]", field(item, "uri")));
    }
    if (type != "resource") {
        return render_text(json::indent(item));
    }
    return render_resource(json::member(item, "resource"), true);
}

/// One item, or a list of them.
std::vector<std::string_view> items_in(std::string_view content) {
    return content.starts_with('{') ? std::vector{content} : json::elements(content);
}

/// Those of a tool's, a resource's or a prompt's result.
std::vector<std::string_view> all_items(std::string_view result) {
    auto items = json::elements(json::member(result, "content"));
    std::ranges::copy(json::elements(json::member(result, "contents")), std::back_inserter(items));
    for (const auto message : json::elements(json::member(result, "messages"))) {
        std::ranges::copy(items_in(json::member(message, "content")), std::back_inserter(items));
    }
    return items;
}

/// Takes from both the most lines that they have in the same order. Equal lines pair off in turn.
void drop_common_lines(std::vector<std::string_view>& old, std::vector<std::string_view>& now) {
    const auto [old_start, now_start] = std::ranges::mismatch(old, now);
    old.erase(old.begin(), old_start);
    now.erase(now.begin(), now_start);
    while (!old.empty() && !now.empty() && old.back() == now.back()) {
        old.pop_back();
        now.pop_back();
    }
    std::multimap<std::string_view, std::size_t> unpaired;
    for (std::size_t at = 0; at < old.size(); ++at) {
        unpaired.emplace(old[at], at);
    }
    // The longest rising sequence of places in `old`: `ends` has the best end for each length.
    constexpr auto none = std::string_view::npos;
    std::vector<std::size_t> ends;
    std::vector<std::size_t> previous(old.size(), none);
    std::vector<std::size_t> partner(old.size());
    for (std::size_t at = 0; at < now.size(); ++at) {
        if (const auto pair = unpaired.lower_bound(now[at]);
            pair != unpaired.end() && pair->first == now[at]) {
            const auto place = unpaired.extract(pair).mapped();
            const auto end = std::ranges::lower_bound(ends, place);
            previous[place] = end == ends.begin() ? none : *std::prev(end);
            partner[place] = at;
            *(end == ends.end() ? ends.emplace(end) : end) = place;
        }
    }
    for (auto place = ends.empty() ? none : ends.back(); place != none; place = previous[place]) {
        old[place] = now[partner[place]] = {};
    }
    std::erase(old, "");
    std::erase(now, "");
}

}  // namespace

std::string render_text(std::string_view text, std::string_view indent) {
    std::string lines;
    while (!text.empty()) {
        auto line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        lines.append(line.empty() ? "" : indent).append(printable(line)).append("\n");
    }
    return lines;
}

std::string render_result(std::string_view result) {
    const auto content = json::member(result, "content");
    const auto structured = json::member(result, "structuredContent");
    if (const auto error = json::member(result, "error");
        content.empty() && error.starts_with('{')) {
        return render_text(fmt::format("error {}: {}", json::member(error, "code"),
                                       field(error, "message"))) +
               render_text(json::indent(json::member(error, "data")));
    }
    if (const auto messages = json::member(result, "messages"); messages.starts_with('[')) {
        return render_messages(messages);
    }
    std::string text;
    const auto resources = json::elements(json::member(result, "contents"));
    for (const auto resource : resources) {
        text += render_resource(resource, resources.size() > 1);
    }
    if (content.empty() && structured.empty()) {
        return resources.empty() ? render_text(json::indent(result)) : text;
    }
    bool is_said = structured.empty();
    for (const auto item : json::elements(content)) {
        text += render_content(item);
        is_said = is_said || json::canonical(json::strict(field(item, "text")).value_or("0")) ==
                                 json::canonical(structured);
    }
    return is_said ? text : text + render_text(json::indent(structured));
}

std::string render_greeting(std::string_view result) {
    if (result.empty()) {
        return {};
    }
    auto who = json::member(result, "serverInfo");
    who = who.empty() ? json::find(result, {"_meta", mcp::meta::server}) : who;
    Strings versions;
    std::ranges::transform(json::elements(json::member(result, "supportedVersions")),
                           std::back_inserter(versions), json::unquote);
    Strings capabilities;
    json::each_member(json::member(result, "capabilities"), [&](auto name, auto features) {
        Strings named;
        json::each_member(features, [&](auto feature, auto value) {
            if (value != "false") {
                named.emplace_back(feature);
            }
        });
        capabilities.push_back(named.empty() ? std::string(name)
                                             : fmt::format("{} ({})", name, join(named, ", ")));
    });
    const auto line = [](std::string_view label, const std::string& text) {
        return printable(fmt::format("{}: {}", label, trim(text).empty() ? "none" : trim(text))) +
               "\n";
    };
    const auto instructions = render_text(trim(field(result, "instructions")), "    ");
    return line("server", field(who, "name") + " " + field(who, "version")) +
           line("protocol",
                versions.empty() ? field(result, "protocolVersion") : join(versions, ", ")) +
           line("capabilities", join(capabilities, ", ")) +
           (instructions.empty() ? line("instructions", "") : "instructions:\n" + instructions);
}

std::string compare_lines(std::string_view heading, std::string_view before,
                          std::string_view after) {
    auto old = split(before, "\n");
    auto now = split(after, "\n");
    drop_common_lines(old, now);
    const auto marked = [](char sign, const std::vector<std::string_view>& lines) {
        std::string text;
        for (const auto line : lines) {
            text += fmt::format("  {} {}\n", sign, trim(line));
        }
        return text;
    };
    const auto lines = marked('-', old) + marked('+', now);
    return lines.empty() ? "" : std::string(heading) + lines;
}

std::string render_messages(std::string_view messages) {
    std::string text;
    for (const auto message : json::elements(messages)) {
        for (const auto item : items_in(json::member(message, "content"))) {
            const auto lines = render_content(item);
            text += printable(field(message, "role")) + ": " + (lines.empty() ? "\n" : lines);
        }
    }
    return text;
}

std::string render_pairs(std::string_view label, std::string_view object) {
    Strings pairs;
    json::Cursor cursor(object);
    cursor.object([&](std::string_view key) {
        pairs.push_back(fmt::format("{}={}", key, json::canonical(cursor.value())));
    });
    return pairs.empty() ? "" : printable(fmt::format("{}: {}", label, join(pairs, " "))) + "\n";
}

std::string render_annotations(std::string_view result) {
    std::string text;
    std::size_t number = 0;
    for (const auto item : all_items(result)) {
        text += render_pairs(fmt::format("item {}", ++number), json::member(item, "annotations"));
    }
    return text;
}

Strings binary_items(std::string_view result) {
    Strings found;
    for (const auto item : all_items(result)) {
        for (const auto data : {json::member(item, "data"), json::member(item, "blob"),
                                json::find(item, {"resource", "blob"})}) {
            if (data.starts_with('"')) {
                found.push_back(json::unquote(data));
            }
        }
    }
    return found;
}

std::string render_notification(const mcp::Message& message) {
    const auto body = message.body;
    if (message.method == mcp::Method::log) {
        return render_text(fmt::format("[{}] {}", field(body, "level"),
                                       json::text_of(json::member(body, "data"))));
    }
    if (message.method == mcp::Method::resource_updated) {
        return render_text(fmt::format("[updated] {}", field(body, "uri")));
    }
    if (message.method == mcp::Method::task_status) {
        return render_text(
            fmt::format("[task {}] {}", field(body, "status"), field(body, "statusMessage")));
    }
    if (message.method != mcp::Method::progress) {
        return {};
    }
    const auto total = json::member(body, "total");
    const auto words = field(body, "message");
    constexpr std::string_view out_of = "/";
    return render_text(fmt::format("[progress {}{}{}]{}{}", json::member(body, "progress"),
                                   total.empty() ? "" : out_of, total, words.empty() ? "" : " ",
                                   words));
}

}  // namespace mcpvisor::console
