#include "mcpvisor/platform/file_events.hpp"

namespace mcpvisor::platform {

FileEvents::Recording::Recording(FileEvents& file_events) : file_events_(&file_events) {
    file_events.recordings_.insert(this);
}

FileEvents::Recording::~Recording() {
    if (file_events_ != nullptr) {
        file_events_->recordings_.erase(this);
    }
}

void FileEvents::Recording::release(WatchId watch) const {
    if (file_events_ != nullptr && !file_events_->listeners_.contains(watch)) {
        file_events_->queue_->remove(watch);
    }
}

FileEvents::~FileEvents() {
    for (Recording* recording : recordings_) {
        recording->file_events_ = nullptr;
    }
}

std::shared_ptr<const EventQueue> FileEvents::queue() {
    if (!poll_) {
        queue_ = std::make_shared<const EventQueue>();
        if (queue_->descriptor()) {
            poll_.emplace(loop_, queue_->descriptor().get(), [this](unsigned) { catch_up(); });
            poll_->watch(io::Poll::readable);
        }
    }
    return queue_;
}

void FileEvents::unsubscribe(WatchId watch, Listener& listener) {
    auto& listeners = listeners_[watch];
    listeners.erase(&listener);
    if (listeners.empty()) {
        listeners_.erase(watch);
        queue_->remove(watch);
    }
}

void FileEvents::catch_up() {
    if (poll_ && !queue_->read([this](const FileEvent& event) { dispatch(event); })) {
        overflowed();
    }
}

void FileEvents::dispatch(const FileEvent& event) {
    constexpr std::size_t longest_recording = 4096;
    for (Recording* recording : recordings_) {
        recording->is_incomplete |= recording->events.size() >= longest_recording;
        if (!recording->is_incomplete) {
            recording->events.push_back(event);
        }
    }
    if (const auto found = listeners_.find(event.watch); found != listeners_.end()) {
        for (Listener* listener : found->second) {
            listener->on_file_event(event);
        }
    }
}

void FileEvents::overflowed() {
    for (Recording* recording : recordings_) {
        recording->is_incomplete = true;
    }
    std::set<Listener*> everyone;
    for (const auto& [watch, listeners] : listeners_) {
        everyone.insert(listeners.begin(), listeners.end());
    }
    for (Listener* listener : everyone) {
        listener->on_events_lost();
    }
}

}  // namespace mcpvisor::platform
