#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "operation.hpp"
#include "registrations.hpp"
#include "subscriptions.hpp"

// What each control method does. A new one is a function in methods.cpp, and a row in its table.
namespace mcpvisor::control {

/// A `server/attach` that has been read, and has yet to be carried out.
struct AttachRequest {
    std::string id;
    std::string workspace;
    Pid client_pid;
    bool wants_notifications;
    bool wants_nonce;
    bool is_guest;
    /// The config that names the server, if one does.
    daemon::SourcePtr source{};
    /// Finds or makes the server. Throws.
    std::function<Row()> find_server{};
};

/// One who is connected, and what its requests have left behind.
struct Caller {
    io::Scope scope;
    const Service::Backend& backend;
    Transport& transport;
    Pid pid;
    bool is_trusted;  ///< it shares our namespaces
    bool is_passive = false;
    std::optional<Subscriptions> subscriptions{};
    std::list<Operation> operations{};
    io::Task remove_done{scope, [this] {
                             operations.remove_if(std::mem_fn(&Operation::is_done));
                             transport.close_if_done();
                         }};
    Registrations registrations{};
    /// Set by `server/attach`, for the connection to carry out.
    std::optional<AttachRequest> attach_request{};
};

struct Method {
    enum Needs : std::uint8_t { nothing = 0, daemon = 1, trust = 2 };
    struct Call {
        std::string id;
        Fields params;
    };
    /// Nothing if the answer is sent later.
    using Result = std::optional<json::Value>;

    std::string_view name;
    Result (*run)(Caller&, const Call&);
    unsigned needs = nothing;
};

std::span<const Method> methods();

/// Throws unless this supervisor and this caller meet the needs of `what`.
void require(const Caller& caller, unsigned needs, std::string_view what);

}  // namespace mcpvisor::control
