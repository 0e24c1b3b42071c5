#include "mcpvisor/config/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::config {
namespace {

std::size_t size_limit(const std::string& file) {
    // Claude Code keeps its history in the same JSON file as its servers.
    return document::is_toml(file) ? mib : 32 * mib;
}

std::optional<Source> read_source(const std::string& file, std::size_t limit, const Disk& disk) {
    try {
        // A pipe would block the reader, and could not be read again after an edit.
        if (const auto kind = disk.kind(file);
            kind == Disk::Kind::folder || kind == Disk::Kind::other) {
            throw Error("it is not a regular file", "name one");
        }
        auto bytes = disk.read(file, limit + 1);
        if (bytes && bytes->size() > limit) {
            throw Error(fmt::format("it is over {}", format_size(limit)), "name a smaller file");
        }
        return bytes ? std::optional(Source(std::move(*bytes))) : std::nullopt;
    } catch (const Error& error) {
        const auto [cause, fix] = error.failure();
        throw Fault({file, 0, {}, cause, fix});
    } catch (const std::runtime_error& error) {
        throw Fault({file, 0, {}, error.what()});
    }
}

/// By its name, or by a first line of `---` or `key: value`.
bool looks_like_yaml(const std::string& file, std::string_view text) {
    if (const auto extension = lowercase(path::extension(file));
        extension == ".yaml" || extension == ".yml") {
        return true;
    }
    for (text = trim(text); text.starts_with('#'); text = trim(text)) {
        text.remove_prefix(std::min(text.find('\n'), text.size()));
    }
    const auto line = trim(text.substr(0, text.find('\n')));
    const auto key = line.substr(0, line.find(' '));
    return line == "---" || (key.ends_with(':') && key.find_first_of("\"=/") == std::string::npos &&
                             !contains(line, "{"));
}

}  // namespace

Source read_config(const std::string& file, const Disk& disk) {
    auto source = read_source(file, size_limit(file), disk);
    return source ? std::move(*source) : throw missing_file(file);
}

std::optional<std::string> Reader::text(const std::string& file, std::size_t limit) {
    if (!includes(config_.sources, file)) {
        config_.sources.push_back(file);
    }
    const auto source = read_source(file, limit, disk_);
    return source ? std::optional(source->text()) : std::nullopt;
}

std::optional<Document> Reader::document(const std::string& file) {
    const auto content = text(file, size_limit(file));
    return content ? std::optional(parse(file, *content)) : std::nullopt;
}

Document Reader::parse(const std::string& file, const std::string& text) {
    if (trim(text).starts_with("```")) {
        throw Fault({file, 1, {}, "it is wrapped in a Markdown fence", "remove the ``` lines"});
    }
    Document parsed;
    try {
        parsed = document::parse(file, text, config_.warnings);
    } catch (const Fault&) {
        if (looks_like_yaml(file, text)) {
            throw Fault({file,
                         1,
                         {},
                         "it is YAML, which is not supported",
                         "copy its servers to a JSON file, or put mcpvisor run -- before their "
                         "commands by hand"});
        }
        throw;
    }
    if (parsed.root.kind != Node::Kind::table) {
        throw Fault(
            {file, parsed.root.line, {}, "it is no object", R"(write {"mcpServers": {...}})"});
    }
    return parsed;
}

Fault missing_file(const std::string& file) {
    return Fault({file, 0, {}, "it does not exist", "create it or fix the path"});
}

void Reader::warn(Problem problem) {
    auto& warnings = config_.warnings;
    if (warnings.size() < document::most_warnings &&
        std::ranges::find(warnings, problem) == warnings.end()) {
        warnings.push_back(std::move(problem));
    }
}

}  // namespace mcpvisor::config
