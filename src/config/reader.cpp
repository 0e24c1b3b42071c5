#include "mcpvisor/config/reader.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/dialect.hpp"

namespace mcpvisor::config {
namespace {

std::size_t size_limit(const std::string& file) {
    // Claude Code keeps its history in the same JSON file as its servers.
    return document::is_toml(file) ? mib : 32 * mib;
}

Fault fault_in(const std::string& file, const Failure& failure) {
    return Fault({file, 0, {}, failure.cause, failure.fix});
}

std::optional<std::string> read_bytes(const std::string& file, std::size_t limit,
                                      const Disk& disk) {
    // A pipe would block the reader, and could not be read again after an edit.
    if (const auto kind = disk.kind(file);
        kind == Disk::Kind::folder || kind == Disk::Kind::other) {
        throw fault_in(file, {"it is not a regular file", "name one"});
    }
    std::optional<std::string> bytes;
    try {
        bytes = disk.read(file, limit + 1);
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

Document parse_config(const std::string& file, const std::string& text,
                      std::vector<Problem>& warnings) {
    if (trim(text).starts_with("```")) {
        throw Fault({file, 1, {}, "it is wrapped in a Markdown fence", "remove the ``` lines"});
    }
    Document parsed;
    try {
        parsed = document::parse(file, text, warnings);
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

}  // namespace

ParsedFilePtr parse_file(const std::string& file, const Disk& disk, const ParsedFilePtr& known) {
    ParsedFile parsed;
    try {
        auto bytes = read_bytes(file, size_limit(file), disk);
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

Source read_config(const std::string& file, const Disk& disk) {
    auto bytes = read_bytes(file, size_limit(file), disk);
    return bytes ? as_source(file, std::move(*bytes)) : throw missing_file(file);
}

std::optional<std::string> Reader::text(const std::string& file, std::size_t limit) {
    note_source(file);
    auto bytes = read_bytes(file, limit, disk_);
    return bytes ? std::optional(as_source(file, std::move(*bytes)).text()) : std::nullopt;
}

std::optional<Document> Reader::document(const std::string& file) {
    const auto content = text(file, size_limit(file));
    return content ? std::optional(parse(file, *content)) : std::nullopt;
}

Document Reader::parse(const std::string& file, const std::string& text) {
    return parse_config(file, text, config_.warnings);
}

void Reader::note_source(const std::string& file) {
    if (!includes(config_.sources, file)) {
        config_.sources.push_back(file);
    }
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
