#include "mcpvisor/io/secret.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {
namespace {

/// The file appears whole or not at all, and never replaces another's.
void create_secret(const std::string& path) {
    const auto line = make_secret() + "\n";
    std::string draft = path + ".XXXXXX";
    const Fd file(mkostemp(draft.data(), O_CLOEXEC));
    const bool exists = file && write_all(file.get(), line) && fsync(file.get()) == 0 &&
                        (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
    const int failure = errno;
    if (file) {
        unlink(draft.c_str());
    }
    if (!exists) {
        errno = failure;
        throw_errno("write " + path);
    }
}

}  // namespace

std::string make_secret() {
    std::array<unsigned char, 24> bytes{};
    if (const int status = uv_random(nullptr, nullptr, bytes.data(), bytes.size(), 0, nullptr);
        status != 0) {
        errno = -status;
        throw_errno("get random bytes");
    }
    constexpr std::string_view digits = "0123456789abcdef";
    std::string secret;
    for (const auto byte : bytes) {
        secret += {digits[byte / 16], digits[byte % 16]};
    }
    return secret;
}

std::string load_secret(const std::string& folder, const std::string& name) {
    const auto path = folder + "/" + name;
    if (const auto error = make_folders(folder)) {
        throw_failure("make " + folder, error);
    }
    if (access(path.c_str(), F_OK) != 0) {
        create_secret(path);
    }
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        throw_errno("read " + path);
    }
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        throw Error(fmt::format(
            "{} is not a file of yours alone; delete it to have a new one made, with mode 0600",
            path));
    }
    const auto text = read_file(path, 4 * kib);
    if (!text) {
        throw_errno("read " + path);
    }
    return std::string(trim(*text));
}

}  // namespace mcpvisor::io
