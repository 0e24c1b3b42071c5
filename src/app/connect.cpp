#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/control/link.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/supervisor/login_shell.hpp"

namespace mcpvisor::app {
namespace {

control::DaemonCall::Order attach_order(const ConnectTarget& target,
                                        const config::Context& context) {
    json::Value params{{"name", target.name},
                       {"files", target.files},
                       {"workspace", context.workspace},
                       {"environment", context.environment},
                       {"clientPid", platform::first_parent()}};
    if (!target.given) {
        return {.method = "server/attach",
                .params = json::write_bytes(params),
                .settings = control::settings_named(target.name, target.files, context)};
    }
    params["command"] = target.given->command;
    params["args"] = target.given->args;
    params["settings"] = target.settings;  // the daemon reads them by the same table
    Strings names;
    for (const auto& [name, values] : target.settings) {
        names.emplace_back(name);
    }
    return {.method = "server/attach", .params = json::write_bytes(params), .settings = [names] {
                return names;
            }};
}

/// Whether the command can't be run, and nothing watched could fix that.
bool is_hopeless(config::Definition definition) {
    try {
        supervisor::use_login_path(definition);
        supervisor::command_for(definition);
        return false;
    } catch (const Error&) {
        return (!definition.settings.watch && !definition.settings.dev) ||
               !path::has_folder(definition.command);
    }
}

/// A named server's is read afresh, as the daemon would read it.
config::Entry entry_of(const ConnectTarget& target, const config::Context& context) {
    return target.given ? config::Entry{*target.given}
                        : daemon::entry_named(config::load(target.files, context, io::real_disk()),
                                              target.name);
}

void say_unshared(Foreground& foreground, std::string_view why) {
    foreground.supervisor().report(
        notice(Severity::warning, Reason::system, "running unshared: " + std::string(why)));
}

ExitStatus serve_shared(Foreground& foreground, control::DaemonLink& link,
                        const ConnectTarget& target, const config::Context& context) {
    auto& proxy = link.add_proxy(foreground.supervisor(), context.workspace);
    std::optional<Standalone> alone;
    link.do_without = [&](std::string_view why) {
        auto entry = entry_of(target, context);
        supervisor::Lookout::check(
            entry.definition);  // which may throw, before anything is changed
        say_unshared(foreground, why);
        alone.emplace(foreground, proxy, std::move(entry.definition), entry.redactor);
    };
    return serve_stdio(foreground, proxy);
}

}  // namespace

ExitStatus connect(const ConnectTarget& target, Severity least_shown) {
    const config::Context context{io::working_folder(), io::own_environment()};
    const auto& given = target.given;
    Foreground foreground(least_shown, false);
    std::optional<control::DaemonLink> link;
    std::string why_alone;
    try {
        if (!given || !is_hopeless(*given)) {  // or it fails just as it does under `run`
            link.emplace(foreground.loop(), control::Runtime(context.environment),
                         attach_order(target, context));
        }
    } catch (const control::Denied&) {
        throw;
    } catch (const Error& error) {
        why_alone = error.what();
    }

    if (link) {
        return serve_shared(foreground, *link, target, context);
    }
    if (!why_alone.empty()) {
        say_unshared(foreground, why_alone);
    }
    const auto entry = entry_of(target, context);
    const Standalone alone(foreground, entry.definition, entry.redactor);
    return serve_stdio(foreground, alone.server());
}

}  // namespace mcpvisor::app
