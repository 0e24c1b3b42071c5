#include "mcpvisor/supervisor/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/sweep.hpp"

namespace mcpvisor::supervisor {

Supervisor::Supervisor(io::Loop& loop, Environment environment)
    : services_{loop,
                std::move(environment),
                [this](auto applicant) { return may_launch(applicant); },
                before_requests,
                {loop, [this] { review(); }}},
      next_turn_(loop, [this] { review(); }) {}

void Supervisor::move_in() {
    try {
        services_.trees.runtime_folder = io::runtime_folder(environment());
        for (Event& event : platform::sweep(runtime_folder())) {
            report(std::move(event));
        }
    } catch (const Error& error) {
        report(notice(Severity::warning, Reason::system, error.what()));
    }
    try {
        state_folder_ = io::state_folder(environment());
    } catch (const Error& error) {
        report(notice(Severity::warning, Reason::system,
                      fmt::format("keeping no log file: {}", error.what())));
    }
}

Server& Supervisor::add(config::Definition definition, std::string workspace, Remote* remote) {
    auto log = remote == nullptr ? log_path(definition.name, workspace) : "";
    review_soon();
    Server& server = servers_.emplace_back(services_, std::move(definition), std::move(workspace),
                                           std::move(log), remote);
    if (remote == nullptr) {  // or the daemon counts
        server.journal().usage.keep_in(state_folder_);
    }
    return server;
}

void Supervisor::shut_down(Reason reason, bool urgent) {
    for (Server& server : servers_) {
        server.retire(reason, "was shut down before it answered", urgent);
    }
    review_soon();
}

bool Supervisor::is_empty() const {
    return std::ranges::all_of(servers_, &Server::is_gone);
}

bool Supervisor::may_launch(policy::LaunchGate::Applicant applicant) {
    policy::LaunchGate gate(applicant, loop().now());
    for (Server& server : servers_) {
        for (const Instance& other : server.instances()) {
            gate.consider({server.name(), server.workspace(), other.machine(), other.is_retired(),
                           server.retired_for() == Reason::config_changed});
        }
    }
    if (gate.is_crowded()) {
        next_turn_.set(gate.retry_at());
        is_crowded_ = true;
    }
    has_deferred_launch_ |= !gate.is_open();
    return gate.is_open();
}

void Supervisor::review() {
    removals_ += servers_.remove_if(
        [](Server& server) { return server.is_gone() && server.instances().empty(); });
    is_crowded_ = false;
    if (std::exchange(has_deferred_launch_, false)) {
        for (Server& server : servers_) {
            for (Instance& instance : server.instances()) {
                if (!is_crowded_ && !instance.machine().has_process()) {
                    instance.settle();
                }
            }
        }
    }
    observers().tell(&Observer::on_change);
}

std::string Supervisor::log_path(std::string_view name, std::string_view workspace) const {
    return state_folder_.empty() ? "" : telemetry::log_path(state_folder_, name, workspace);
}

void Supervisor::export_spans(const telemetry::Tracer::Destinations& destinations) {
    auto& tracer = observers().tracer;
    tracer.emplace(loop(), destinations, environment(), [this](std::string text) {
        report(notice(Severity::warning, Reason::system, std::move(text)));
    });
    if (!tracer->is_on()) {
        tracer.reset();
    }
}

std::string Supervisor::metrics() {
    using telemetry::label;
    telemetry::Exposition exposition;
    const auto add = [&](const telemetry::Exposition::Family& family, const std::string& labels,
                         std::uint64_t value) {
        exposition.add(family, labels, static_cast<double>(value));
    };
    for (Server& server : servers_) {
        const auto labels = label("server", server.name()) + "," + label("id", server.id());
        std::size_t memory = 0;
        std::size_t ready = 0;
        for (const Instance& instance : server.instances()) {
            memory += instance.memory(io::Upstream::Measure::resident);
            ready += instance.status().state == lifecycle::State::ready ? 1 : 0;
        }
        server.journal().metrics.expose(exposition, labels);
        add({"mcpvisor_sessions", "gauge", "Open sessions."}, labels, server.sessions().size());
        add({"mcpvisor_ready_processes", "gauge", "Processes that are ready."}, labels, ready);
        add({"mcpvisor_tree_memory_bytes", "gauge", "Resident memory of the process trees."},
            labels, memory);
    }
    const auto self = label("supervisor", std::to_string(io::own_pid()));
    add({"mcpvisor_spans_dropped_total", "counter", "Spans that could not be exported."}, self,
        observers().tracer ? observers().tracer->dropped() : 0);
    add({"mcpvisor_lines_dropped_total", "counter", "Lines that a reader was too slow for."}, self,
        dropped_lines);
    return exposition.text();
}

}  // namespace mcpvisor::supervisor
