#include "given.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_cursor.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::control {

std::string workspace_of(const Fields& params, Pid caller) {
    const auto& disk = io::real_disk();
    return disk.real_path(params.path("workspace").value_or(platform::working_folder_of(caller)));
}

Strings files_of(const Fields& params, const std::string& workspace) {
    Strings files = params.texts(params.raw("file").empty() ? "files" : "file");
    if (files.empty() && !params.raw("config").empty()) {
        files = {"(inline)"};
    }
    for (auto& file : files) {
        file = path::resolve(workspace, file);
    }
    return files;
}

config::Context context_of(const Fields& params, Pid caller) {
    auto folder = workspace_of(params, caller);
    if (io::real_disk().kind(folder) != Disk::Kind::folder) {
        throw Error(fmt::format("the workspace {} is not a folder", folder), ExitStatus::usage);
    }
    auto environment = params.environment("environment");
    config::Context context{
        std::move(folder), environment ? std::move(*environment) : platform::environment_of(caller),
        params.environment("inputs").value_or(Environment{})};
    if (const auto text = params.raw("config"); text.starts_with('{')) {
        context.inline_files.emplace(files_of(params, context.workspace).back(), text);
    } else if (!text.empty()) {
        throw Refusal(mcp::ErrorCode::invalid_params, "config must be an object");
    }
    return context;
}

config::Definition definition_of(const Fields& params, const config::Context& caller) {
    config::Definition definition{.name = params.text("name").value_or(""),
                                  .command = *params.text("command"),
                                  .args = params.texts("args"),
                                  .cwd = caller.workspace};
    const Fields settings(params.raw("settings"));
    json::Cursor cursor(params.raw("settings"));
    cursor.object([&](std::string_view name) {
        cursor.value();
        const auto key = std::ranges::find(config::keys(), name, &config::Key::name);
        if (key == config::keys().end()) {
            throw Refusal(mcp::ErrorCode::invalid_params,
                          fmt::format("mcpvisor " MCPVISOR_VERSION " has no setting '{}'", name));
        }
        if (name == "watch") {
            definition.settings.watch.emplace();
        }
        const auto raw = settings.raw(name);
        const bool is_switch =
            key->arity == config::Key::Arity::none && (raw == "true" || raw == "false");
        for (const auto& value : is_switch ? Strings{std::string(raw)} : settings.texts(name)) {
            try {
                key->apply(definition.settings, value);
            } catch (const Error& error) {
                throw Error(fmt::format("{}: {}", name, error.what()), ExitStatus::usage);
            }
        }
    });
    config::validate(definition.settings);
    definition.inherited =
        config::without_window_variables(caller.environment, definition.settings.pass_env);
    config::drop_variables(definition);
    if (definition.name.empty()) {
        definition.name = config::infer_name(definition, io::real_disk());
    }
    return definition;
}

}  // namespace mcpvisor::control
