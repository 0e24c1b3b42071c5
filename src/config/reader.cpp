#include "mcpvisor/config/reader.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/dialect.hpp"

namespace mcpvisor::config {
namespace {

std::size_t size_limit(const std::string& file) {
    // Claude Code keeps its history in the same JSON file as its servers.
    return document::is_toml(file) ? mib : 32 * mib;
}

Fault fault_in(const std::string& file, const Failure& failure, std::size_t line = 0) {
    return Fault({file, line, {}, failure.cause, failure.fix});
}

std::optional<std::string> read_bytes(const std::string& file, std::size_t limit, const Disk& disk,
                                      const InlineFiles& inline_files = {}) {
    const bool is_inline = inline_files.contains(file);
    // A pipe would block the reader, and could not be read again after an edit.
    if (const auto kind = disk.kind(file);
        !is_inline && (kind == Disk::Kind::folder || kind == Disk::Kind::other)) {
        throw fault_in(file, {"it is not a regular file", "name one"});
    }
    std::optional<std::string> bytes;
    try {
        bytes = is_inline ? inline_files.at(file) : disk.read(file, limit + 1);
    } catch (const Error& error) {
        throw fault_in(file, error.failure());
    } catch (const std::runtime_error& error) {
        throw fault_in(file, {error.what()});
    }
    if (bytes && bytes->size() > limit) {
        throw fault_in(file, {"it is over " + format_size(limit), "name a smaller file"});
    }
    return bytes;
}

Source as_source(const std::string& file, std::string bytes) {
    try {
        return Source(std::move(bytes));
    } catch (const Error& error) {
        throw fault_in(file, error.failure());
    }
}

std::string_view first_line(std::string_view text) {
    return text.substr(0, text.find('\n'));
}

/// By its name, or by a first line of `---` or `key: value`.
bool looks_like_yaml(const std::string& file, std::string_view text) {
    if (const auto extension = lowercase(path::extension(file));
        extension == ".yaml" || extension == ".yml") {
        return true;
    }
    for (text = trim(text); text.starts_with('#'); text = trim(text)) {
        text.remove_prefix(first_line(text).size());
    }
    const auto line = trim(first_line(text));
    const auto key = line.substr(0, line.find(' '));
    return line == "---" || (key.ends_with(':') && key.find_first_of("\"=/") == std::string::npos &&
                             !contains(line, "{"));
}

Document parse_config(const std::string& file, const std::string& text,
                      std::vector<Problem>& warnings) {
    if (trim(text).starts_with("```")) {
        throw fault_in(file, {"it is wrapped in a Markdown fence", "remove the ``` lines"}, 1);
    }
    Document parsed;
    try {
        parsed = document::parse(file, text, warnings);
    } catch (const Fault&) {
        if (looks_like_yaml(file, text)) {
            const Failure yaml{"it is YAML, which is not supported",
                               "copy its servers to a JSON file, or put mcpvisor run -- before "
                               "their commands by hand"};
            throw fault_in(file, yaml, 1);
        }
        throw;
    }
    if (parsed.root.kind != Node::Kind::table) {
        throw fault_in(file, {"it is no object", R"(write {"mcpServers": {...}})"},
                       parsed.root.line);
    }
    return parsed;
}

/// Takes the quoted value that opens `text`, which may span lines; nothing if it never closes.
std::optional<std::string> take_quoted(std::string_view& text) {
    constexpr std::string_view escapes = "nr\"\\";
    constexpr std::string_view meanings = "\n\r\"\\";
    const char quote = text.front();
    std::string value;
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == quote) {
            text.remove_prefix(at + 1);
            return value;
        }
        const bool may_escape = quote == '"' && text[at] == '\\' && at + 1 < text.size();
        const auto escape = may_escape ? escapes.find(text[at + 1]) : std::string::npos;
        value += escape == std::string::npos ? text[at] : meanings[escape];
        at += escape == std::string::npos ? 0 : 1;
    }
    return std::nullopt;
}

std::optional<std::string> take_value(std::string_view& text) {
    const auto line = first_line(text);
    const auto start = line.find_first_not_of(" \t");
    if (start != std::string::npos && contains("\"'`", line.substr(start, 1))) {
        text.remove_prefix(start);
        return take_quoted(text);
    }
    // A # within a word may be part of a password or a URL.
    return std::string(trim(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
}

}  // namespace

ParsedFilePtr parse_file(const std::string& file, const Disk& disk, const ParsedFilePtr& known,
                         const InlineFiles& inline_files) {
    ParsedFile parsed;
    try {
        auto bytes = read_bytes(file, size_limit(file), disk, inline_files);
        if (!bytes) {
            return nullptr;
        }
        parsed.digest = digest_of(*bytes);
        if (known && known->digest == parsed.digest) {
            return known;
        }
        const auto text = as_source(file, std::move(*bytes)).text();
        parsed.document = parts_for_loading(parse_config(file, text, parsed.warnings));
    } catch (const Fault& fault) {
        parsed.fault = fault.problem();
    }
    return std::make_shared<const ParsedFile>(std::move(parsed));
}

Document read_or_empty(const std::string& file, const Disk& disk) {
    try {
        return document::parse_or_empty(file, read_config(file, disk).text());
    } catch (const Error&) {
        return {file, {}};
    }
}

Source read_config(const std::string& file, const Disk& disk) {
    auto bytes = read_bytes(file, size_limit(file), disk);
    return bytes ? as_source(file, std::move(*bytes)) : throw missing_file(file);
}

std::optional<std::string> Reader::text(const std::string& file, std::size_t limit) {
    const auto [source, is_new] = config_.sources.try_emplace(file, Digest{});
    if (!bytes_.contains(file)) {
        bytes_.emplace(file, read_bytes(file, limit, disk_, context_.inline_files));
    }
    const auto& bytes = bytes_.at(file);
    if (is_new) {
        source->second = bytes ? std::optional(digest_of(*bytes)) : std::nullopt;
    }
    return bytes ? std::optional(as_source(file, *bytes).text()) : std::nullopt;
}

std::optional<Document> Reader::document(const std::string& file) {
    const auto content = text(file, size_limit(file));
    return content ? std::optional(parse(file, *content)) : std::nullopt;
}

Document Reader::parse(const std::string& file, const std::string& text) {
    return parse_config(file, text, config_.warnings);
}

Fault missing_file(const std::string& file) {
    return fault_in(file, {"it does not exist", "create it or fix the path"});
}

void Reader::warn(Problem problem) {
    auto& warnings = config_.warnings;
    if (warnings.size() < document::most_warnings &&
        std::ranges::find(warnings, problem) == warnings.end()) {
        warnings.push_back(std::move(problem));
    }
}

void Reader::warn_of_typos(const Field& table, const Strings& known) {
    for (const auto& member : table.members()) {
        if (const auto meant = closest(member.name(), known); meant && *meant != member.name()) {
            warn(member.problem("it is ignored", "did you mean " + *meant + "?"));
        }
    }
}

std::optional<Environment> Reader::env_file(const std::string& file) {
    const auto content = text(file, mib);
    if (!content) {
        return std::nullopt;
    }
    Environment variables;
    std::size_t number = 1;
    for (std::string_view rest = *content; !rest.empty();) {
        const auto* const start = rest.begin();
        const auto line = first_line(rest);
        const auto sign = line.find_first_of("=:");
        auto words = split(line.substr(0, sign), " \t");
        if (words.size() == 2 && words.front() == "export") {
            words.erase(words.begin());
        }
        const bool is_blank = trim(line).empty() || trim(line).starts_with('#');
        if (!is_blank && sign != std::string::npos && words.size() == 1) {
            rest.remove_prefix(sign + 1);
            const auto value = take_value(rest);
            if (!value) {
                throw Fault({file, number, std::string(words[0]), "its quote is open", "close it"});
            }
            variables[std::string(words[0])] = *value;
        } else if (!is_blank) {
            warn({file, number, {}, "the line is ignored", "write NAME=VALUE"});
        }
        rest.remove_prefix(std::min(first_line(rest).size() + 1, rest.size()));
        number += std::count(start, rest.begin(), '\n');
    }
    return variables;
}

}  // namespace mcpvisor::config
