// There are no events, so every watcher scans.
#include "mcpvisor/platform/files.hpp"

#include <cerrno>
#include <system_error>

#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::platform {

const bool EventQueue::exists = false;

EventQueue::EventQueue() : error_(ENOSYS) {}

EventQueue::Added EventQueue::add(const std::string& /*folder*/,
                                  watch::Interest /*interest*/) const {
    return {.error = error_};
}

void EventQueue::remove(WatchId /*watch*/) const {}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): both back ends declare it
bool EventQueue::read(const std::function<void(const FileEvent&)>& /*on_event*/) const {
    return true;
}

std::string EventQueue::explain(int error) {
    return std::generic_category().message(error);
}

WatchLimits watch_limits() {
    return {};
}

std::optional<bool> is_open_for_writing(const std::string& /*file*/) {
    return std::nullopt;
}

bool is_written_remotely(const std::string& /*folder*/) {
    return false;
}

}  // namespace mcpvisor::platform
