#include "lister.hpp"

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/supervisor/understudy.hpp"

namespace mcpvisor::app {

std::string opening_for_lister(supervisor::Server& server) {
    const supervisor::Instance* const instance = server.unlisted_instance();
    // Another start would open another login tab, or build with nobody there.
    const bool is_harmless = instance != nullptr &&
                             !contains(instance->last_output(), "https://") &&
                             server.definition().settings.build.empty();
    return is_harmless ? instance->opening() : "";
}

std::unique_ptr<policy::ProfileStore::Turn> start_lister(supervisor::Server& server,
                                                         const Strings& argv, std::string opening) {
    if (!server.profiles().spend_lister()) {
        return nullptr;
    }
    auto notice = server.profiles().announce_listing();
    auto environment = io::own_environment();
    environment[std::string(lister_variable)] = std::move(opening);
    platform::Child starter({platform::own_program, argv, server.definition().cwd, environment},
                            {});
    if (!starter.error()) {
        starter.wait();  // it forks and exits
    }
    return notice;
}

ExitStatus serve_as_lister(config::Definition definition) {
    const auto opening = definition.inherited.extract(std::string(lister_variable)).mapped();
    platform::detach("mcpvisor");
    Foreground foreground(Severity::error, false);
    const Standalone standalone(foreground, std::move(definition));
    auto& server = standalone.server();
    foreground.on_signals({io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up},
                          [&](io::Signal /*signal*/, std::string_view why) {
                              foreground.shut_down(Reason::signal, why, true);
                          });
    io::Task end(foreground.loop(), [&] {
        foreground.shut_down(Reason::unused, "it ran only to be listed for a client that had left",
                             false);
    });
    const supervisor::Understudy understudy(
        server, server.add_instance(), opening,
        foreground.loop().now() + supervisor::Understudy::longest_start, [&] { end.schedule(); });
    foreground.run();
    return ExitStatus::done;
}

}  // namespace mcpvisor::app
