#include <fmt/core.h>

#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/signal.hpp"

namespace mcpvisor::app {

Standalone::Standalone(Foreground& foreground, config::Definition definition,
                       const secrets::Redactor& secrets)
    : foreground_(foreground) {
    move_in();
    server_ = &foreground.supervisor().add(std::move(definition), io::working_folder());
    server_->journal().redactor.learn_all(secrets);
}

Standalone::Standalone(Foreground& foreground, supervisor::Server& proxy,
                       config::Definition definition, const secrets::Redactor& secrets)
    : foreground_(foreground), server_(&proxy) {
    move_in();
    proxy.journal().usage.keep_in(foreground.supervisor().state_folder());
    proxy.end_proxy(std::move(definition),
                    foreground.supervisor().log_path(proxy.name(), proxy.workspace()));
    proxy.journal().redactor.learn_all(secrets);
}

void Standalone::move_in() {
    auto& supervisor = foreground_.supervisor();
    supervisor.move_in();
    try {
        if (!supervisor.runtime_folder().empty()) {  // or `move_in` has said why not
            control_.emplace(supervisor, control::Runtime(supervisor.environment()).own_socket());
        }
    } catch (const Error& error) {
        supervisor.report(notice(Severity::warning, Reason::system,
                                 fmt::format("no control socket: {}", error.what())));
    }
}

ExitStatus Standalone::serve_http(Foreground& foreground, config::Definition definition,
                                  http::Options options) {
    secrets::Redactor secrets;
    secrets.learn_inherited(definition.inherited);
    definition.inherited.erase(std::string(http::token_variable));
    Standalone standalone(foreground, std::move(definition), secrets);
    auto& server = standalone.server();
    http::Front front(foreground.supervisor(),
                      http::open_port(std::move(options), foreground.supervisor().environment()),
                      [&](std::string_view name) {
                          return name.empty() || name == server.name() ? &server : nullptr;
                      });
    front.announce("/mcp");
    if (standalone.control_) {
        standalone.control_->set_http(status_of(front));
    }
    foreground.on_signals({io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up},
                          [&](io::Signal /*signal*/, std::string_view why) {
                              front.turn_away();
                              foreground.shut_down(Reason::signal, why, true);
                          });
    auto status = ExitStatus::done;
    server.launcher().on_unrunnable = [&](const Error& error) {
        server.journal().report(notice(Severity::error, Reason::spawn_failed, error.what()));
        status = error.status();
        foreground.loop().stop();
        return true;
    };
    server.keep(true);
    server.add_instance().begin();
    foreground.run();
    return status;
}

control::Service::Http status_of(const http::Front& front) {
    return {front.url(), front.token_file(), front.needs_token(),
            [&front](const supervisor::Server& server) { return front.url_of(server); }};
}

}  // namespace mcpvisor::app
