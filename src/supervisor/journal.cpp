#include "mcpvisor/supervisor/journal.hpp"

#include <fmt/core.h>

#include <utility>

namespace mcpvisor::supervisor {

Observer::Observer(Observers& observers) : observers_(observers) {
    observers_.all_.push_back(this);
}

Observer::~Observer() {
    std::erase(observers_.all_, this);
    std::erase(observers_.of_traffic_, this);
}

void Observer::ask_for_traffic() {
    observers_.of_traffic_.push_back(this);
}

void Observers::report(Event event) {
    event.time = std::chrono::system_clock::now();
    event.text = printable(event.text);
    if (tracer) {
        tracer->follow(event);
    }
    tell(&Observer::on_event, event);
}

void Observers::tell_traffic(const Session& session, const telemetry::Traffic& traffic) const {
    for (Observer* observer : of_traffic_) {
        observer->on_traffic(session, traffic);
    }
}

Journal::Journal(io::Loop& loop, Observers& observers, std::string name, std::string workspace,
                 std::string log_path, secrets::Redactor secrets)
    : redactor(std::move(secrets)),
      log(loop, log_path,
          [this](std::string text) {
              report(notice(Severity::warning, Reason::system, std::move(text)));
          }),
      usage(name),
      observers_(observers),
      name_(std::move(name)),
      workspace_(std::move(workspace)),
      log_path_(std::move(log_path)) {}

void Journal::open_log(std::string path) {
    log_path_ = path;
    log.use_file(std::move(path));
}

void Journal::report(Event event) {
    event.text = redactor.redact(printable(event.text));
    metrics.count_event(event);
    event.server = name_;
    event.workspace = workspace_;
    observers_.tell(&Observer::on_logged, *this, log.append("mcpvisor:", event.text));
    observers_.report(std::move(event));
}

void Journal::log_output(std::string_view source, std::string_view line) {
    observers_.tell(&Observer::on_logged, *this, log.append(fmt::format("{}:", source), line));
    observers_.tell(&Observer::on_output, *this, line);
}

}  // namespace mcpvisor::supervisor
