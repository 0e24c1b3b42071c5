#include "reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/unicode.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::config {
namespace {

// Claude Code keeps its history in the same JSON file as its servers.
constexpr std::size_t largest_json = 32 * mib;
constexpr std::size_t largest_toml = mib;

std::string decode(std::string text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        auto narrow = utf16_to_utf8(text);
        if (!narrow) {
            throw Error("its UTF-16 can't be decoded; save it as UTF-8");
        }
        text = std::move(*narrow);
    }
    if (text.find('\0') != std::string::npos) {
        throw Error("it holds NUL bytes, so it is binary or in a wide encoding; save it as UTF-8");
    }
    constexpr std::string_view mark = "\uFEFF";
    std::string plain;
    plain.reserve(text.size());
    for (auto at = text.starts_with(mark) ? mark.size() : 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') {
            plain += text[at] == '\r' ? '\n' : text[at];
        }
    }
    return plain;
}

}  // namespace

std::optional<std::string> Reader::text(const std::string& file, std::size_t limit) {
    if (std::ranges::find(config_.sources, file) == config_.sources.end()) {
        config_.sources.push_back(file);
    }
    try {
        // A pipe would block the reader, and could not be read again after an edit.
        if (const auto kind = disk_.kind(file);
            kind == Disk::Kind::folder || kind == Disk::Kind::other) {
            throw Error("it is not a regular file; name one");
        }
        auto bytes = disk_.read(file, limit + 1);
        if (bytes && bytes->size() > limit) {
            throw Error(fmt::format("it is over {}; name a smaller file", format_size(limit)));
        }
        return bytes ? std::optional(decode(std::move(*bytes))) : std::nullopt;
    } catch (const std::runtime_error& error) {
        throw Fault({file, 0, {}, error.what()});
    }
}

std::optional<Document> Reader::document(const std::string& file) {
    const bool is_toml = contains(lowercase(path::name(file)), ".toml");
    auto content = text(file, is_toml ? largest_toml : largest_json);
    if (!content) {
        return std::nullopt;
    }
    if (trim(*content).starts_with("```")) {
        throw Fault({file, 1, {}, "it is wrapped in a Markdown fence; remove the ``` lines"});
    }
    auto root = is_toml ? parse_toml(*content, file)
                        : parse_json(std::move(*content), file, config_.warnings);
    if (root.kind != Node::Kind::table) {
        throw Fault({file, root.line, {}, R"(it is no object; write {"mcpServers": {...}})"});
    }
    return Document{file, std::move(root)};
}

void Reader::warn(Problem problem) {
    auto& warnings = config_.warnings;
    if (warnings.size() < most_warnings && std::ranges::find(warnings, problem) == warnings.end()) {
        warnings.push_back(std::move(problem));
    }
}

}  // namespace mcpvisor::config
