#include "mcpvisor/config/load.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/config/entry.hpp"

namespace mcpvisor::config {
namespace {

/// The entries in the order that they take effect: a workspace's own come last.
std::vector<Field> entries_of(const Field& root, const Dialect& dialect, Reader& reader) {
    auto entries = entries_in(servers_of(root, dialect, reader));
    if (const auto project = project_of(root, dialect, reader)) {
        std::ranges::move(entries_in((*project)["mcpServers"]), std::back_inserter(entries));
    }
    return entries;
}

/// A client's general settings have other objects with a command. There, only one that has more of
/// a server's shape is taken for a server.
bool looks_like_server(const Field& member) {
    constexpr command::WordList others{"statusLine subagentStatusLine fileSuggestion"};
    if (!member["command"].is(Node::Kind::string) || others.has(member.name())) {
        return false;
    }
    if (const auto type = member["type"]) {
        return includes({"stdio", "local"}, type.raw_text());
    }
    constexpr command::WordList general{
        "settings* .claude.json cli-config.json config.toml opencode.*"};
    return !general.has(path::name(member.file())) || member["args"];
}

/// No section is no error, as settings share these files, but it may be mistyped or forgotten.
void warn_of_lost_servers(const Field& root, const Dialect& dialect, Reader& reader) {
    const std::string section(split(dialect.sections, " ").back());
    reader.warn_of_typos(root, {section});
    for (const auto& member : root.members()) {
        if (looks_like_server(member)) {
            reader.warn(member.problem("it is ignored", "put it inside " + section));
        }
    }
}

RawSettings defaults_of(const Field& root, Expander& expander, Reader& reader) {
    const auto names = key_names();
    const auto defaults = root["defaults"];
    reader.warn_of_typos(defaults, names);
    for (const auto& member : defaults.members()) {
        if (!closest(member.name(), names) && !document::is_comment_key(member.name())) {
            reader.warn(member.problem("it is no setting, so it is ignored", "see mcpvisor(5)"));
        }
    }
    return read_settings(defaults, expander);
}

void warn_of_top_keys(const Field& root, bool is_users, Reader& reader) {
    reader.warn_of_typos(root, {"defaults", "http", "otlpFile", "otlpEndpoint"});
    for (const Key& key : keys()) {
        if (const auto field = root[key.name]) {
            reader.warn(field.problem("it is ignored here", "put it in defaults or in an entry"));
        }
    }
    if (const auto field = root.first_of("http otlpFile otlpEndpoint"); field && !is_users) {
        reader.warn(field.problem("it is ignored here", "put it in mcpvisor/servers.json"));
    }
}

/// The daemon's own settings. It changes nothing if it throws.
void read_daemon_settings(const Field& root, Expander& expander, Config& config) {
    const auto read = [&](const Field& field, auto expand, auto is_valid,
                          const Failure& complaint) {
        auto value = field ? std::optional((expander.*expand)(field)) : std::nullopt;
        return !value || is_valid(*value) ? value : throw Fault(field.problem(complaint));
    };
    const auto is_address = [](const std::string& text) {
        return parse_integer<std::uint16_t>(text.substr(text.rfind(':') + 1)) &&
               !path::has_folder(text);
    };
    const auto is_path = [](const std::string& text) { return !text.empty(); };
    const auto is_url = [](const std::string& text) { return text.starts_with("http://"); };
    const auto http = read(root["http"], &Expander::text, is_address,
                           {"it is no address", "give PORT or HOST:PORT"});
    const auto file = read(root["otlpFile"], &Expander::path, is_path,
                           {"it is empty", "give a path or leave it out"});
    config.otlp_endpoint = read(root["otlpEndpoint"], &Expander::text, is_url,
                                {"it is no http:// URL", "give one such as http://localhost:4318"});
    config.otlp_file = file ? path::resolve(path::parent(root.file()), *file) : file;
    config.http = http;
}

class Loader {
public:
    Loader(const Context& context, const Disk& disk, ParsedFiles& parsed, bool is_lenient)
        : reader_(context, disk, config_),
          parsed_(parsed),
          users_file_(user_config_path(context.environment)),
          is_lenient_(is_lenient) {}

    Config load(const Strings& files) {
        if (!users_file_.empty()) {
            load_file(users_file_, false);
        }
        for (const auto& file : files) {
            load_file(file, true);
        }
        config_.skipped.assign(skipped_.begin(), skipped_.end());
        return std::move(config_);
    }

private:
    void load_file(const std::string& file, bool is_named) {
        try {
            if (!parsed_.contains(file)) {
                parsed_[file] =
                    parse_file(file, reader_.disk(), {}, reader_.context().inline_files);
            }
            const auto& parsed = parsed_.at(file);
            config_.sources.emplace(file, parsed ? std::optional(parsed->digest) : std::nullopt);
            if (parsed) {
                for (const auto& warning : parsed->warnings) {
                    reader_.warn(warning);
                }
                apply(parsed->fault ? throw Fault(*parsed->fault) : Field(parsed->document));
            } else if (is_named) {
                throw missing_file(file);
            }
        } catch (const Fault& fault) {
            if (std::ranges::find(config_.broken, fault.problem()) == config_.broken.end()) {
                config_.broken.push_back(fault.problem());
            }
        }
    }

    /// All that can throw comes before any change, so a broken file leaves no part of itself.
    void apply(const Field& root) {
        FileContext file(root, reader_, is_lenient_);
        const Dialect& dialect = file.dialect;
        const bool is_users = root.file() == users_file_;
        secrets::Redactor unused;
        Expander expander(dialect, file.client.environment(), reader_, unused);
        const auto entries = entries_of(root, dialect, reader_);
        file.defaults = merge(defaults_of(root, expander, reader_), users_defaults_);
        if (entries.empty()) {
            warn_of_lost_servers(root, dialect, reader_);
        }
        if (dialect.is_ours()) {
            warn_of_top_keys(root, is_users, reader_);
        }
        if (is_users) {
            read_daemon_settings(root, expander, config_);
            users_defaults_ = file.defaults;
        }

        for (const auto& field : entries) {
            add(field.name(), read_entry(field, file));
        }
    }

    void add(const std::string& name, std::optional<Entry> entry) {
        if (entry && !entry->problem && entry->definition.command.empty()) {
            // Only a switch: for an earlier entry, or for one that only its client knows.
            const auto earlier = config_.servers.find(name);
            if (earlier != config_.servers.end() &&
                (earlier->second.problem || !earlier->second.definition.command.empty())) {
                earlier->second.disabled = entry->disabled;
                return;
            }
            entry = entry->disabled && !skipped_.contains(name) ? entry : std::nullopt;
        }
        if (entry) {
            config_.servers.insert_or_assign(name, std::move(*entry));
            skipped_.erase(name);
        } else {
            config_.servers.erase(name);
            skipped_.insert(name);
        }
    }

    Config config_;
    Reader reader_;
    ParsedFiles& parsed_;
    std::string users_file_;
    bool is_lenient_;
    RawSettings users_defaults_;
    std::set<std::string> skipped_;
};

}  // namespace

std::vector<Problem> Config::problems() const {
    auto all = broken;
    for (const auto& [name, entry] : servers) {
        if (entry.problem) {
            all.push_back(*entry.problem);
        }
    }
    return all;
}

Config load(const Strings& files, const Context& context, const Disk& disk) {
    ParsedFiles parsed;
    return load(files, context, disk, parsed);
}

Config load(const Strings& files, const Context& context, const Disk& disk, ParsedFiles& parsed,
            bool is_lenient) {
    return Loader(context, disk, parsed, is_lenient).load(files);
}

}  // namespace mcpvisor::config
