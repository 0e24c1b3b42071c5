#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/supervisor/observers.hpp"
#include "mcpvisor/telemetry/log.hpp"
#include "mcpvisor/telemetry/metrics.hpp"

namespace mcpvisor::supervisor {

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

private:
    Observers& observers_;
    std::string name_;
    std::string workspace_;
    std::string log_path_;
};

}  // namespace mcpvisor::supervisor
