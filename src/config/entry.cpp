#include "mcpvisor/config/entry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::config {
namespace {

constexpr std::size_t most_servers = 1000;

// Cline may nest the launch in `transport`, and Zed once nested it in `command`.
constexpr std::string_view command_keys = "transport.command command.path command";
constexpr std::string_view args_keys = "transport.args command.args args";
constexpr std::string_view env_keys = "transport.env command.env environment env";
constexpr std::string_view cwd_keys = "transport.cwd cwd";
constexpr std::string_view type_keys = "transport.type transportType type";
constexpr std::string_view url_keys = "transport.url url httpUrl serverUrl";

Strings known_keys() {
    auto names = key_names();
    names.insert(names.end(), {"command", "args", "env", "environment", "envFile", "env_vars",
                               "cwd", "disabled", "enabled", "watchPaths"});
    return names;
}

bool has_no_process(const Field& entry, const Dialect& dialect) {
    constexpr std::array remote_types{"http", "sse", "streamablehttp", "ws", "websocket", "remote"};
    const auto type_field = entry.first_of(type_keys);
    auto type = type_field.is(Node::Kind::string) ? lowercase(type_field.text()) : "";
    std::erase_if(type, [](char letter) { return letter == '-' || letter == '_'; });
    if (std::ranges::find(remote_types, type) != remote_types.end()) {
        return true;
    }
    const bool is_extension = dialect.has(Trait::extensions) && entry.first_of("settings source");
    const bool has_url = type != "stdio" && entry.first_of(url_keys);
    return !entry.first_of(command_keys) && (has_url || is_extension);
}

bool is_switched_off(const Field& entry) {
    return entry["disabled"].flag(false) || !entry["enabled"].flag(true);
}

std::string place(const Field& field, Expander& expander, const Reader& reader) {
    const auto expanded = expander.path(field);
    refuse_windows_path(expanded, field);
    return path::resolve(reader.context().workspace, expanded);
}

/// What the client itself would watch. Unlike our own patterns, these start at the workspace.
Strings client_watches(const Field& entry, Expander& expander, Reader& reader, Strings& unwatched) {
    Strings watched;
    for (const auto& item : entry["dev"]["watch"].one_or_more()) {
        const auto pattern = expander.path(item);
        if (pattern.starts_with('!')) {
            unwatched.push_back(path::resolve(reader.context().workspace, pattern.substr(1)));
        } else if (!pattern.empty()) {
            watched.push_back(path::resolve(reader.context().workspace, pattern));
        }
    }
    for (const auto& item : entry["watchPaths"].one_or_more()) {
        if (contains(item.text(), "${")) {
            reader.warn(item.problem("watchPaths has no variables", "use watch instead"));
        }
        if (!item.text().empty()) {
            watched.push_back(path::resolve(reader.context().workspace, item.text()));
        }
    }
    return watched;
}

Settings entry_settings(const Field& entry, const FileContext& file, Expander& expander,
                        const RawSettings& options, Strings& names) {
    auto raw = merge(options, read_settings(entry, expander));
    Strings unwatched;
    if (auto watched = client_watches(entry, expander, file.reader, unwatched); !watched.empty()) {
        raw.emplace("watch", std::move(watched));
    }
    raw = merge(std::move(raw), file.defaults);
    std::ranges::move(unwatched, std::back_inserter(raw["ignore"]));
    for (const auto& name : entry["env_vars"].one_or_more()) {
        raw["passEnv"].push_back((name["name"] ? name["name"] : name).text());
    }
    for (const auto& [name, values] : raw) {
        if (!values.empty()) {
            names.emplace_back(name);
        }
    }
    try {
        return parse_settings(raw);
    } catch (const Error& error) {
        throw Fault(entry.problem(error.failure()));
    }
}

Environment read_env_file(const Field& field, Expander& expander, Reader& reader) {
    if (!field || field.text().empty()) {
        return {};
    }
    const auto file = place(field, expander, reader);
    try {
        if (auto variables = reader.env_file(file)) {
            return std::move(*variables);
        }
    } catch (const Fault& fault) {
        throw Fault(field.problem(fault.failure()));
    }
    throw Fault(field.problem(file + " does not exist", "create it or fix the path"));
}

void apply_env(const Field& env, const Dialect& dialect, Expander& expander, Definition& definition,
               Environment& written) {
    for (const auto& member : env.members()) {
        const auto& name = member.name();
        if (name.empty() || name.find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
            // The name may be a pasted NAME=SECRET, so it is not shown.
            throw Fault(env.problem("a name is empty or holds =", R"(write "NAME": "value")"));
        }
        if (member && !document::is_comment_key(name)) {
            written[name] = member.text();
        }
        if (!member) {
            definition.env.erase(name);
            definition.inherited.erase(name);
        } else if (name == "PATH" && dialect.has(Trait::appends_path)) {
            const auto before = std::string(variable(definition.environment(), name));
            const auto added = expander.text(member);
            definition.env[name] = before.empty() ? added : path::join_list({before, added});
        } else if (!document::is_comment_key(name)) {
            definition.env[name] = expander.env_value(member);
        }
    }
}

/// Throws a `Fault` if the entry is bad.
Definition define(const Field& entry, const FileContext& file, Expander& expander, Entry& result) {
    Reader& reader = file.reader;
    const auto [command, args, args_beside] = LaunchFields(entry);
    if (!command) {
        throw lacks_command(entry);
    }
    reader.warn_of_typos(entry, known_keys());
    if (is_sandboxed(entry)) {
        throw UnsupportedEntry(
            Unsupported::sandbox,
            entry["sandboxEnabled"].problem("mcpvisor would run it without its sandbox",
                                            "leave it to the editor, or remove this"));
    }

    result.written.words = written_command(command, args).words;
    const auto cwd_field = entry.first_of(cwd_keys);
    const auto cwd = cwd_field ? place(cwd_field, expander, reader) : reader.context().workspace;
    auto words = read_command(command, args, expander, reader);
    const auto written = words;
    const Site site{reader.disk(), cwd, reader.context().environment};
    const auto options = unwrap(words, command, site);
    const bool has_prefix = words != written && prefix_length(written, site) > 0;
    result.wrapper = has_prefix ? written.front() : "";

    Definition definition{
        .name = entry.name(),
        .command = words.front(),
        .args = {words.begin() + 1, words.end()},
        .cwd = cwd,
        .settings = entry_settings(entry, file, expander, options, result.setting_names)};
    definition.inherited =
        base_environment(reader.context().environment, definition.settings.pass_env);
    definition.env = read_env_file(entry["envFile"], expander, reader);
    apply_env(entry.first_of(env_keys), file.dialect, expander, definition, result.written.env);
    drop_variables(definition);
    return definition;
}

void learn_secrets(secrets::Redactor& redactor, const Definition& definition) {
    for (const auto& [name, value] : definition.env) {
        redactor.learn_configured(name, value);
    }
    redactor.learn_inherited(definition.inherited);
    redactor.learn_arguments({definition.settings.build});
    redactor.learn_arguments(definition.words());
}

std::string read_value(const Key& key, const Field& field, Expander& expander) {
    auto value = key.arity == Key::Arity::list ? expander.path(field) : expander.text(field);
    try {
        Settings trial;
        key.apply(trial, value);
    } catch (const Error& error) {
        // The error quotes the value, and a variable's may be a secret.
        const auto wanted = key.placeholder.empty() ? "true or false" : key.placeholder;
        throw Fault(value == field.text() ? field.problem(error.failure())
                                          : field.problem("its variables expand to a bad value",
                                                          fmt::format("give {}", wanted)));
    }
    return value;
}

}  // namespace

std::vector<Field> entries_in(const Field& section) {
    auto entries = section.members();
    std::erase_if(entries, [&](const Field& entry) {
        const bool is_at_top = section.name().empty();  // where a file has other keys too
        return (is_at_top || document::is_comment_key(entry.name())) &&
               !entry.is(Node::Kind::table);
    });
    if (entries.size() > most_servers) {
        throw Fault(
            section.problem(fmt::format("it has over {} servers", most_servers), "split the file"));
    }
    return entries;
}

LaunchFields::LaunchFields(const Field& entry)
    : command(entry.first_of(command_keys)),
      args(entry.first_of(args_keys)),
      args_beside(entry["args"]) {
    for (const auto& nest : {entry["transport"], entry["command"]}) {
        if (command && (command == nest["command"] || command == nest["path"])) {
            args_beside = nest["args"];
        }
    }
}

bool is_override(const Field& entry) {
    const auto is_switch = [](const Field& member) {
        return member.name() == "enabled" || member.name() == "disabled";
    };
    return !entry.first_of(command_keys) && entry.first_of("enabled disabled") &&
           (is_switched_off(entry) || std::ranges::all_of(entry.members(), is_switch));
}

bool is_sandboxed(const Field& entry) {
    return entry["sandboxEnabled"].flag(false);
}

Fault lacks_command(const Field& entry) {
    for (const auto& member : entry.members()) {
        if (member.name() != "command" && closest(member.name(), {"command"})) {
            return Fault(member.problem("the entry has no command", "did you mean command?"));
        }
    }
    return Fault(entry.problem("it has no command", "add one, or a url if the server is remote"));
}

std::optional<Entry> read_entry(const Field& field, const FileContext& file) {
    Entry entry{.definition = {.name = field.name(), .command = {}},
                .file = field.file(),
                .client = file.dialect.is_ours() ? "" : file.dialect.client};
    try {
        if (has_no_process(field, file.dialect)) {
            return std::nullopt;
        }
        if (!field.is(Node::Kind::table)) {
            throw Fault(field.problem("it is no server", R"(write {"command": "PROGRAM"})"));
        }
        if (trim(field.name()).empty()) {
            throw Fault(field.problem("the server's name is empty", "give it one"));
        }
        entry.disabled = is_switched_off(field) || file.client.is_off(field.name());
        if (is_override(field)) {
            return entry;
        }
        const auto by_key = elsewhere_by_key(field, file.dialect);
        entry.elsewhere = by_key ? by_key : file.elsewhere;
        Expander expander(file.dialect, file.client.environment(), file.reader, entry.redactor,
                          entry.disabled || file.is_lenient);
        entry.definition = define(field, file, expander, entry);
        entry.has_unfilled = expander.has_left_any();
        learn_secrets(entry.redactor, entry.definition);
    } catch (const UnsupportedEntry& fault) {
        entry.problem = fault.problem();
        entry.unsupported = fault.cause();
    } catch (const Fault& fault) {
        entry.problem = fault.problem();
    }
    if (entry.problem) {
        entry.problem->cause = entry.redactor.redact(entry.problem->cause);
        entry.problem->fix = entry.redactor.redact(entry.problem->fix);
    }
    return entry;
}

RawSettings read_settings(const Field& table, Expander& expander) {
    RawSettings raw;
    for (const Key& key : keys()) {
        const auto field = table[key.name];
        const bool is_vs_codes = key.name == "dev" && field.is(Node::Kind::table);
        if (field && !is_vs_codes) {
            auto& values = raw[key.name];
            const bool is_list = key.arity == Key::Arity::list;
            for (const auto& item : is_list ? field.one_or_more() : std::vector{field}) {
                values.push_back(read_value(key, item, expander));
            }
        }
    }
    return raw;
}

}  // namespace mcpvisor::config
