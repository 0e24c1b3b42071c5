#pragma once

#include <cstdint>
#include <optional>

#include "parts.hpp"

namespace mcpvisor::policy {

/// What held requests are waiting for.
struct Wants {
    bool verdict = false;  ///< on the files, which later edits don't put off
    bool any_process = false;
    bool clients_process = false;  ///< in place of one that a guest has greeted
    ReloadPolicy::Demand reload{};
    SessionId own_roots{};  ///< this session needs a process that has no other's roots
    Instant deadline = never;

    void add(const Wants& more);
};

/// What may have to be done for a request before it can be ruled on, in this order.
enum class Step : std::uint8_t {
    none,
    try_profile,    ///< which may answer it
    learn_roots,    ///< of its client, and of the process
    assume_modern,  ///< and greet the process in that era
    find_tool,      ///< among those that a process which wakes has yet to register
    list_tools,     ///< for `dev`
};

struct Decision {
    enum class Kind : std::uint8_t { forward, hold, refuse, step };

    Kind kind = Kind::hold;
    Refusal refusal{};
    Step step{};
    Wants wants{};
};

/// Whether a request goes, waits or fails. Nothing else holds one back. It only looks.
class Admission {
public:
    explicit Admission(const Parts& parts)
        : parts_(parts), machine_(parts.machine), router_(parts.router) {}

    /// If that is a step, take it, and ask again with it as `done`.
    Decision decide(const routing::Request& request, Step done, Instant now) const;
    /// When one that is held has waited for too long.
    Instant gives_up_at(const routing::Request& request) const;

private:
    std::optional<Decision> judge_asleep(const routing::Request& request) const;
    Decision judge_process(const routing::Request& request, Instant now) const;
    std::optional<Decision> judge_roots(const routing::Request& request, Instant now) const;
    Decision judge_files(const routing::Request& request, Instant now) const;
    bool is_echo(const routing::Request& request) const;
    bool needs_latest(const routing::Request& request) const;
    Decision with_obstacle(const routing::Request& request, const watch::Obstacle& obstacle,
                           Instant now) const;
    Decision without_process(const routing::Request& request, const watch::Verdict& files,
                             Instant now) const;
    Decision judge_setup(const routing::Request& request, Step done, Instant now) const;

    const Parts& parts_;
    const lifecycle::Machine& machine_;
    const routing::Router& router_;
};

}  // namespace mcpvisor::policy
