#include "mcpvisor/control/supervisors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/control/link.hpp"
#include "mcpvisor/daemon/config_files.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::control {

Supervisors::Supervisors(const Runtime& runtime, const Warn& warn, bool is_passive,
                         Duration patience) {
    std::vector<Caller> callers;
    const auto ask = [&](std::optional<Caller> caller) {
        if (caller) {
            callers.emplace_back(std::move(*caller)).send("status");
        }
    };
    ask(runtime.find_daemon(patience / 8, is_passive));  // not one that is draining
    for (const auto& socket : runtime.sockets()) {
        ask(socket == runtime.daemon_socket() ? std::nullopt : Runtime::find(socket, is_passive));
    }

    const Instant deadline = in(patience);
    for (auto& caller : callers) {
        try {
            // A console under Ctrl-Z must not slow every command.
            const auto process = platform::inspect_process(caller.pid());
            const auto status =
                caller.receive(process && process->is_stopped ? in(100ms) : deadline);
            for (const auto row : json::elements(json::member(status, "servers"))) {
                const auto field = [&](std::string_view key) {
                    return json::unquote(json::member(row, key));
                };
                rows_.push_back({{field("id"), field("name"), field("workspace")},
                                 std::string(row),
                                 members_.size()});
            }
            const auto selves = json::elements(json::member(status, "supervisors"));
            // We judge that, since an older supervisor can't say.
            const bool is_outdated =
                platform::compare_program(caller.pid()) == platform::ProgramAge::replaced;
            members_.push_back(
                {std::move(caller), json::with(selves.empty() ? "{}" : selves.front(), {"outdated"},
                                               json_of(is_outdated))});
        } catch (const HungUp&) {
            continue;  // it was just leaving
        } catch (const Error& error) {
            warn(error.what());
            is_whole_ = false;
        }
    }
}

std::vector<Supervisors::Row> Supervisors::choose(const std::string& target) const {
    if (members_.empty() && !is_whole_) {
        throw Error(fmt::format("no mcpvisor answered, so nothing is known of '{}'", target),
                    ExitStatus::no_supervisor);
    }
    if (members_.empty()) {
        throw Error(
            fmt::format("no mcpvisor is running, so neither is '{}'; start it with mcpvisor run, "
                        "start or serve",
                        target),
            ExitStatus::no_supervisor);
    }
    std::vector<Listing> listings;
    std::ranges::transform(rows_, std::back_inserter(listings), &Row::listing);
    std::vector<Row> chosen;
    for (const auto index : control::choose(listings, target, io::working_folder())) {
        chosen.push_back(rows_[index]);
    }
    return chosen;
}

Runtime::Answered call_daemon_about(const Runtime& runtime, const std::string& name,
                                    const Strings& files, std::string_view method,
                                    std::string_view params, Instant deadline) {
    const config::Context context{io::working_folder(), io::own_environment()};
    if (!runtime.find_daemon(0s)) {  // don't start one only to hear that the name is wrong
        daemon::entry_named(config::load(files, context, io::real_disk()), name);
    }
    auto all = json::with(params, {"name"}, json::quote(name));
    all = json::with(all, {"files"}, json_of(files));
    all = json::with(all, {"workspace"}, json::quote(context.workspace));
    all = json::with(all, {"environment"}, json_of(context.environment));
    return runtime.call_daemon(method, all, deadline, nullptr,
                               require_known_settings(name, files, context));
}

}  // namespace mcpvisor::control
