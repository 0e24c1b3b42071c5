#include "lister.hpp"

#include <utility>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/supervisor/turns.hpp"
#include "mcpvisor/supervisor/understudy.hpp"

namespace mcpvisor::app {

Lister::Lister(const supervisor::Server& server, Strings argv)
    : definition_(server.definition()), argv_(std::move(argv)) {
    const supervisor::Instance* const instance = server.unlisted_instance();
    // Another start could open another login tab, or build with nobody there.
    if (instance != nullptr && !contains(instance->last_output(), "://") &&
        definition_.settings.build.empty()) {
        opening_ = instance->opening();
    }
}

void Lister::start() const {
    if (opening_.empty()) {
        return;
    }
    auto environment = io::own_environment();
    if (supervisor::Turns(definition_, environment).spend_lister()) {
        environment[std::string(lister_variable)] = opening_;
        platform::Child starter({platform::own_program, argv_, definition_.cwd, environment}, {});
        if (!starter.error()) {
            starter.wait();  // it forks and exits, once other launches know to wait for it
        }
    }
}

ExitStatus serve_as_lister(config::Definition definition) {
    const auto environment = io::own_environment();
    definition.inherited.erase(std::string(lister_variable));
    auto turn = supervisor::Turns(definition, environment).to_list();
    if (!turn) {
        return ExitStatus::done;
    }
    platform::detach("mcpvisor");
    Foreground foreground(Severity::error, false);
    const Standalone standalone(foreground, std::move(definition));
    auto& server = standalone.server();
    server.profiles().turns().note_own_listing();
    foreground.on_signals({io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up},
                          [&](io::Signal /*signal*/, std::string_view why) {
                              foreground.shut_down(Reason::signal, why, true);
                          });
    io::Task end(foreground.loop(), [&] {
        if (!foreground.is_shutting_down()) {
            foreground.shut_down(Reason::unused,
                                 "it ran only to be listed for a client that had left",
                                 server.is_booting());
        }
    });
    const supervisor::Understudy understudy(server, server.add_instance(),
                                            std::string(variable(environment, lister_variable)),
                                            std::move(turn), [&] { end.schedule(); });
    foreground.run();
    return ExitStatus::done;
}

}  // namespace mcpvisor::app
