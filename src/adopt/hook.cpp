#include "hook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "adopt/hook_text.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/reader.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "options.hpp"

namespace mcpvisor::adopt {
namespace {

Strings words_in(const config::Field& list) {
    Strings words;
    std::ranges::transform(list.children(), std::back_inserter(words), &config::Field::raw_text);
    return words;
}

}  // namespace

bool is_our_hook(std::string_view prefix) {
    return path::ends_with(path::parent(prefix), hooks_folder) &&
           path::name(prefix).starts_with(hook_name);
}

std::string prefix_in(const std::string& settings_file) {
    const auto settings = config::read_or_empty(settings_file, io::real_disk());
    return config::Field(settings)["env"][prefix_variable].raw_text();
}

std::string hook_script(const std::string& program) {
    constexpr std::string_view interpreter = "/bin/sh";
    return fmt::format(
        "#!{}\n# Claude Code runs every command through this script, as its {}.\n"
        "# Don't delete it: run `mcpvisor adopt --undo --hook claude-code`. It works without "
        "mcpvisor.\nmcpvisor_program={}\n\n{}",
        interpreter, prefix_variable, command::quote(program), hook_text);
}

std::optional<HookRecord> HookRecord::load(const std::string& script) {
    const auto document = config::read_or_empty(file_of(script), io::real_disk());
    const config::Field root(document);
    if (root["version"].raw_text() != "1") {
        return std::nullopt;
    }
    HookRecord loaded{.settings = root["settings"].raw_text(),
                      .program = root["program"].raw_text(),
                      .is_on = root["on"].raw_text() == "true",
                      .options = words_in(root["options"]),
                      .made = words_in(root["made"])};
    for (const auto& server : root["servers"].children()) {
        loaded.servers[server.name()] = server ? std::optional(words_in(server)) : std::nullopt;
    }
    return loaded;
}

std::string HookRecord::serialize() const {
    auto own = json::Value::object();
    for (const auto& [name, words] : servers) {
        own[name] = words ? json::Value(*words) : json::Value();
    }
    return json::write_bytes({{"version", 1},
                              {"settings", settings},
                              {"program", program},
                              {"on", is_on},
                              {"options", options},
                              {"servers", own},
                              {"made", made}}) +
           '\n';
}

std::optional<Strings> HookRecord::of(const std::string& server) const {
    if (!is_on) {
        return std::nullopt;
    }
    const auto found = servers.find(server);
    return found == servers.end() ? options : found->second;
}

void HookRecord::change(const Choices& choices) {
    for (const auto& name : choices.only) {
        servers[name] =
            choices.undo ? std::nullopt
                         : std::optional(with_changes(of(name).value_or(options), choices.options));
    }
    if (choices.only.empty()) {
        options = with_changes(options, choices.options);
        for (auto& [name, words] : servers) {
            words = words ? std::optional(with_changes(*words, choices.options)) : std::nullopt;
        }
    }
    std::erase_if(servers, [&](const auto& server) { return server.second == options; });
}

HookInForce::HookInForce(const config::Context& context) {
    const Disk& disk = io::real_disk();
    std::string script;
    for (const auto& file :
         config::claude_settings_files(context.workspace, context.environment, disk)) {
        const auto prefix = prefix_in(file);
        script = prefix.empty() ? script : prefix;
    }
    if (!is_our_hook(script)) {
        return;
    }
    const auto stored = HookRecord::load(script);
    if (!disk.is_executable(script)) {
        fault = fmt::format(
            "Claude Code's hook, {}, can't be run, so its servers and Bash calls fail, and its "
            "own hooks block nothing",
            script);
    } else if (!stored || !stored->is_on || !disk.is_executable(stored->program)) {
        fault = "Claude Code's hook has lost its mcpvisor or its options, and supervises nothing";
    } else {
        record = stored;
    }
}

}  // namespace mcpvisor::adopt
