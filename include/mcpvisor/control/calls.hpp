#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/control/attached_session.hpp"
#include "mcpvisor/control/backend.hpp"
#include "mcpvisor/control/given.hpp"
#include "mcpvisor/control/operation.hpp"
#include "mcpvisor/control/registrations.hpp"
#include "mcpvisor/control/subscriptions.hpp"

namespace mcpvisor::control {

/// Carries out one caller's requests, and keeps what they leave behind: operations that wait,
/// registered configs and subscriptions. A new method is a function here and a row in `methods`.
class Calls : Pinned {
public:
    Calls(io::Scope scope, const Backend& backend, Transport& transport, Pid peer,
          std::function<void(AttachRequest)> on_attach);

    void take(const mcp::Message& message);
    /// Ends all that would send the caller anything. Its registrations stay.
    void cancel_all();

    bool is_busy() const { return !operations_.empty(); }
    bool is_passive() const { return is_passive_; }
    bool has_registrations() const { return !registrations_.empty(); }

private:
    struct Call {
        std::string id;
        Fields params;
    };
    /// The result, or nothing if the answer is sent later.
    using Result = std::optional<std::string>;

    struct Method {
        enum Needs : std::uint8_t { nothing = 0, daemon = 1, trust = 2 };

        std::string_view name;
        Result (Calls::*run)(const Call&);
        unsigned needs = nothing;
    };

    static std::span<const Method> methods();
    const Method& admit(const mcp::Message& message) const;
    void require(unsigned needs, std::string_view what) const;

    Result hello(const Call& call);
    Result status(const Call& call);
    Result start(const Call& call);
    Result stop(const Call& call) { return operate(call, Verb::stop, targets(call.params)); }
    Result restart(const Call& call) { return operate(call, Verb::restart, targets(call.params)); }
    Result wait(const Call& call);
    Result logs(const Call& call);
    Result unfollow(const Call& call);
    Result attach(const Call& call);
    Result add_config(const Call& call);
    Result remove_config(const Call& call);
    Result reload_config(const Call& call);
    Result subscribe(const Call& call);
    Result trace(const Call& call);
    Result metrics(const Call& call);
    Result shut_down(const Call& call);

    daemon::Catalog& catalog() const { return backend_.daemon->catalog; }
    Subscriptions& subscriptions();
    std::vector<Row> rows() const;
    std::string workspace(const Fields& params) const { return workspace_of(params, peer_); }
    config::Context context(const Fields& params) const { return context_of(params, peer_); }
    std::vector<Row> targets(const Fields& params) const;
    Row attachable(const std::string& id) const;

    Result operate(const Call& call, Verb verb, const std::vector<Row>& rows);

    io::Scope scope_;
    const Backend& backend_;
    Transport& transport_;
    std::function<void(AttachRequest)> on_attach_;
    Pid peer_;
    bool is_trusted_;
    bool is_passive_ = false;
    std::optional<Subscriptions> subscriptions_;
    std::list<Operation> operations_;
    io::Task remove_done_;
    Registrations registrations_;
};

}  // namespace mcpvisor::control
