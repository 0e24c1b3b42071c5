#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/telemetry/log.hpp"
#include "mcpvisor/telemetry/metrics.hpp"
#include "mcpvisor/telemetry/tracer.hpp"
#include "mcpvisor/telemetry/traffic.hpp"
#include "mcpvisor/telemetry/usage.hpp"

namespace mcpvisor::supervisor {

class Journal;
class Observers;
class Session;

/// Hears of all that goes on, for as long as it lives. It may act only through an `io::Task`.
class Observer : Pinned {
public:
    virtual void on_event(const Event& /*event*/) {}
    /// A line that a server or its build printed.
    virtual void on_output(const Journal& /*server*/, std::string_view /*line*/) {}
    /// One of those, as yet unmasked, that was on a server's stdout and is no JSON-RPC.
    virtual void on_stray(const Journal& /*server*/, std::string_view /*line*/) {}
    /// A line as it went into a server's log.
    virtual void on_logged(const Journal& /*server*/, std::string_view /*line*/) {}
    /// A server or a process has come or gone, or changed its state.
    virtual void on_change() {}
    /// A message to or from a client. Called only if it has asked for them.
    virtual void on_traffic(const Session& /*session*/, const telemetry::Traffic& /*traffic*/) {}

protected:
    explicit Observer(Observers& observers);
    ~Observer();
    /// While nobody has, no message is looked at twice.
    void ask_for_traffic();

private:
    Observers& observers_;
};

/// All who hear of what a supervisor does.
class Observers : Pinned {
public:
    void report(Event event);
    template <typename Method, typename... Arguments>
    void tell(Method method, const Arguments&... arguments) const {
        for (Observer* observer : all_) {
            (observer->*method)(arguments...);
        }
    }
    bool want_traffic() const { return !of_traffic_.empty(); }
    void tell_traffic(const Session& session, const telemetry::Traffic& traffic) const;

    std::optional<telemetry::Tracer> tracer;  ///< unset while spans are off

private:
    friend class Observer;

    std::vector<Observer*> all_;
    std::vector<Observer*> of_traffic_;
};

/// Where all that one server does is recorded, without its secrets: its log, its counters, and the
/// supervisor's observers.
class Journal : Pinned {
public:
    /// An empty `log_path` means no file.
    Journal(io::Loop& loop, Observers& observers, std::string name, std::string workspace,
            std::string log_path, secrets::Redactor secrets);

    /// For one that began with no file.
    void open_log(std::string path);
    void report(Event event);
    /// `source` is "server" or "build".
    void log_output(std::string_view source, std::string_view line);

    const std::string& name() const { return name_; }
    const std::string& workspace() const { return workspace_; }
    const std::string& log_path() const { return log_path_; }
    Observers& observers() const { return observers_; }

    secrets::Redactor redactor;
    telemetry::Log log;
    telemetry::ServerMetrics metrics;
    telemetry::UsageCounter usage;

private:
    Observers& observers_;
    std::string name_;
    std::string workspace_;
    std::string log_path_;
};

}  // namespace mcpvisor::supervisor
