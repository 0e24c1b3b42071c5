#include "mcpvisor/io/held_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace mcpvisor::io {
namespace {

std::optional<std::pair<std::uint64_t, std::uint64_t>> inode_at(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    return std::pair<std::uint64_t, std::uint64_t>(status.st_dev, status.st_ino);
}

}  // namespace

HeldFolder::HeldFolder(std::string path)
    : path_(std::move(path)),
      fd_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      inode_(inode_at(path_)) {}

HeldFolder::Fate HeldFolder::fate() const {
    const auto present = inode_at(path_);
    if (present == inode_) {
        return Fate::same;
    }
    return present ? Fate::replaced : Fate::gone;
}

}  // namespace mcpvisor::io
