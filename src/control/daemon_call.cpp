#include "mcpvisor/control/daemon_call.hpp"

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <utility>

#include "mcpvisor/daemon/config_files.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::control {

DaemonCall::DaemonCall(Client& client, Order order, io::Callback done)
    : client_(client),
      order_(std::move(order)),
      give_up_at_(client.scope().now() + Runtime::longest_change_over),
      next_try_(client.scope(), [this] { ask(false); }),
      done_(client.scope(), std::move(done)) {
    ask(false);
}

const Answer& DaemonCall::answer() const {
    outcome_.result();
    return outcome_;
}

void DaemonCall::ask(bool has_greeted) {
    const auto then = [this, has_greeted](const Answers& answers) {
        const Answer& answer = answers.front();
        try {
            if (answer.is_worth_retrying()) {
                try_again(answer);
            } else if (!has_greeted) {
                require_settings(answer.result());
                ask(true);
            } else {
                outcome_ = answer;
                done_.schedule();
            }
        } catch (const Error&) {
            outcome_.failure = std::current_exception();
            done_.schedule();
        }
    };
    const auto order = has_greeted ? order_ : Order{"hello"};
    client_.send(
        {order.method, {{client_.runtime().daemon_socket(), order.params}}, order_.timeout}, then);
}

/// There is no daemon, or it was just leaving, or it has yet to take the callers before us.
void DaemonCall::try_again(const Answer& answer) {
    constexpr int most_starts = 3;
    const Runtime& runtime = client_.runtime();
    client_.hang_up(answer.socket);
    if (answer.is_unheard() && runtime.start_daemon() && ++starts_ > most_starts) {
        throw Error("the daemon exits as soon as it starts", "run mcpvisor serve to see why",
                    ExitStatus::no_supervisor);
    }
    if (client_.scope().now() >= give_up_at_) {
        throw HungUp(fmt::format("the daemon (pid {}) holds its lock but takes no calls",
                                 runtime.daemon_lock_holder()),
                     "end it", ExitStatus::no_supervisor);
    }
    next_try_.set_after(poll_interval);
}

void DaemonCall::require_settings(std::string_view hello) const {
    const auto known = Fields(hello).texts("settings");
    std::optional<Strings> written;
    for (const config::Key& key : config::keys()) {
        if (!includes(known, key.name) &&
            includes(written ? *written : written.emplace(order_.settings()), key.name)) {
            throw Error(
                fmt::format("the running daemon is too old to know {} ({})", key.name, key.flag),
                "after mcpvisor shutdown, the next one will");
        }
    }
}

Answer call_daemon(Client& client, DaemonCall::Order order) {
    io::Loop& loop = client.scope().loop();
    bool is_done = false;
    const DaemonCall call(client, std::move(order), [&] {
        is_done = true;
        loop.stop();
    });
    while (!is_done) {
        loop.run();
    }
    return call.answer();
}

std::function<Strings()> settings_named(std::string name, Strings files, config::Context context) {
    return [name = std::move(name), files = std::move(files), context = std::move(context)] {
        // A name that we lack may be one that an editor has registered with the daemon.
        return config::load(files, context, io::real_disk()).servers[name].setting_names;
    };
}

Answer call_daemon_about(Client& client, const std::string& name, const Strings& files,
                         DaemonCall::Order order) {
    const config::Context context{io::working_folder(), io::own_environment()};
    if (!client.find_daemon(0s)) {  // don't start one only to hear that the name is wrong
        daemon::entry_named(config::load(files, context, io::real_disk()), name);
    }
    const json::Value about{{"name", name},
                            {"files", files},
                            {"workspace", context.workspace},
                            {"environment", context.environment}};
    for (const auto& [key, value] : about.items()) {
        order.params = json::with(order.params, {key}, json::write_bytes(value));
    }
    order.settings = settings_named(name, files, context);
    return call_daemon(client, std::move(order));
}

}  // namespace mcpvisor::control
