#include "mcpvisor/io/held_folder.hpp"

#include <fcntl.h>

#include <utility>

namespace mcpvisor::io {
namespace {

std::optional<FileStatus::Identity> identity_at(const std::string& path) {
    const auto status = status_of(path);
    return status ? std::optional(status.identity) : std::nullopt;
}

}  // namespace

HeldFolder::HeldFolder(std::string path)
    : path_(std::move(path)),
      fd_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      identity_(identity_at(path_)) {}

HeldFolder::Fate HeldFolder::fate() const {
    const auto present = identity_at(path_);
    if (present == identity_) {
        return Fate::same;
    }
    return present ? Fate::replaced : Fate::gone;
}

}  // namespace mcpvisor::io
