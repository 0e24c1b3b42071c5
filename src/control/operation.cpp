#include "operation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mcpvisor::control {

Operation::Operation(io::Scope scope, supervisor::Supervisor& supervisor, Verb verb,
                     const std::vector<Row>& rows, bool waits, std::optional<Duration> timeout,
                     Done done)
    : Observer(supervisor.observers()),
      supervisor_(supervisor),
      verb_(verb),
      waits_(waits),
      done_(std::move(done)),
      check_(scope, [this] { check(); }),
      timeout_(scope, [this, timeout] {
          const auto& name = targets_.front().name;
          const Error error(fmt::format("{} is not {} after {}", name,
                                        stops() ? "stopped" : "ready", format_duration(*timeout)),
                            fmt::format("see mcpvisor logs {}, or raise --timeout", name),
                            ExitStatus::timed_out);
          conclude(&error, {});
      }) {
    for (const Row& row : rows) {
        begin(row);
    }
    if (is_command(verb)) {
        const auto all = list_rows(supervisor, nullptr);
        for (const Row& row : rows) {
            // One that is on its way out is held down, but a sleep never leaves a stop behind.
            row.server->note_stopped(
                verb != Verb::sleep && std::ranges::none_of(all, [&](const Row& other) {
                    return other.listing.name == row.listing.name &&
                           other.listing.workspace == row.listing.workspace &&
                           other.instance != nullptr && !other.instance->status().is_held_down;
                }));
            if (row.server->is_stopped()) {
                row.server->builder().cancel();
            }
        }
    }
    if (timeout) {
        timeout_.set_after(*timeout);
    }
    check_.schedule();
}

void Operation::begin(const Row& row) {
    if (row.server == nullptr) {
        throw Error(row.problem, ExitStatus::usage);
    }
    supervisor::Server& server = *row.server;
    if (is_launch(verb_) && server.is_retired()) {
        throw Error(server.name() + " is being shut down", "try again");
    }
    server.catch_up();
    if (verb_ == Verb::restart) {
        server.watcher().rebuild();
    } else if (verb_ == Verb::start) {
        server.watcher().retry();
    }

    supervisor::Instance* instance = row.instance;
    if (!server.is_retired() && server.live_instances().empty() && is_command(verb_)) {
        instance = &server.add_instance();
    }
    Target target{instance ? instance->id() : row.listing.id,
                  server.name(),
                  server.workspace(),
                  {.verb = verb_, .needs = server.watcher().verdict().seen}};
    if (instance != nullptr && !instance->is_retired()) {
        target.goal = policy::Goal::of(verb_, instance->status(), server.watcher().verdict());
        if (verb_ == Verb::start) {
            instance->command(lifecycle::Start{});
        } else if (verb_ == Verb::restart) {
            instance->command(lifecycle::Restart{});
        } else if (verb_ == Verb::stop) {
            instance->command(lifecycle::Stop{});
        } else if (verb_ == Verb::sleep) {
            instance->command(lifecycle::Sleep{Reason::put_to_sleep});
        }
        if (waits_ && !stops()) {
            instance->await_reload(target.goal.needs);
        }
    }
    targets_.push_back(std::move(target));
}

/// A process that a new client has replaced is followed to its successor.
std::optional<Row> Operation::locate(const Target& target, const std::vector<Row>& rows) const {
    const auto is_staying = [](const Row& row) {
        return row.instance == nullptr || !row.instance->is_retired();
    };
    auto found = std::ranges::find_if(rows, [&](const Row& row) {
        return row.listing.id == target.id && (stops() || is_staying(row));
    });
    if (found == rows.end() && !stops()) {
        found = std::ranges::find_if(rows, [&](const Row& row) {
            return row.listing.name == target.name && row.listing.workspace == target.workspace &&
                   is_staying(row);
        });
    }
    return found == rows.end() ? std::nullopt : std::optional(*found);
}

void Operation::check() {
    if (!done_) {
        return;
    }
    const auto all = list_rows(supervisor_, nullptr);
    std::vector<Row> rows;
    bool all_met = true;
    try {
        for (Target& target : targets_) {
            const auto row = locate(target, all);
            if (!row && !stops()) {
                throw Error(target.name + " was shut down before it was ready");
            }
            if (row && row->listing.id != target.id) {
                target = {row->listing.id, target.name, target.workspace, {verb_}};
            }
            if (row) {
                all_met &= !waits_ || is_met(target, *row);
                rows.push_back(*row);
            }
        }
    } catch (const Error& error) {
        conclude(&error, {});
        return;
    }
    if (all_met) {
        conclude(nullptr, rows);
    }
}

bool Operation::is_met(const Target& target, const Row& row) const {
    if (row.instance == nullptr) {
        return stops();
    }
    const auto status = row.instance->status();
    const auto& files = row.server->watcher().verdict();
    using enum policy::Goal::Progress;
    switch (target.goal.judge(status, files, row.server->is_kept())) {
    case pending: return false;
    case met: return true;
    case overtaken: {
        const auto* const opposite = stops() ? "start" : "stop";
        throw Error(fmt::format("{}: overtaken by a later {}", target.name,
                                status.is_put_to_sleep ? "sleep" : opposite));
    }
    case stuck: throw Error(fmt::format("{} {}", target.name, policy::stuck_words));
    case build_failed:
        throw Error(
            fmt::format("{}: {}", target.name, row.server->redactor().redact(files.obstacle.text)));
    case start_failed: break;
    }
    throw Error(std::string(status.last_failure));
}

void Operation::conclude(const Error* error, const std::vector<Row>& rows) {
    timeout_.set(never);
    std::exchange(done_, {})(error, rows);
}

}  // namespace mcpvisor::control
