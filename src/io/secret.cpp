#include "mcpvisor/io/secret.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <uv.h>

#include <array>

#include "file_call.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {

std::string make_secret() {
    std::array<std::uint64_t, 3> bits{};
    check(uv_random(nullptr, nullptr, bits.data(), sizeof bits, 0, nullptr), "get random bytes");
    return fmt::format("{:016x}{:016x}{:016x}", bits[0], bits[1], bits[2]);
}

std::string load_secret(const std::string& folder, const std::string& name) {
    const auto file = path::join(folder, name);
    if (const auto error = make_folders(folder)) {
        throw_failure("make " + folder, error);
    }
    if (!status_of(file)) {
        Draft draft(file);
        draft.write(make_secret() + "\n");
        draft.sync();
        if (const auto error = draft.commit_unless_present()) {
            throw_failure("write " + file, error);
        }
    }
    std::error_code error;
    const auto text = read_file(file, 4 * kib, error);
    const auto status = status_of(file);
    const bool is_private = status.is_ours && (status.permissions & (S_IRWXG | S_IRWXO)) == 0;
    if ((text || status) && (status.kind != Disk::Kind::file || !is_private)) {
        throw Error(file + " is not a file of yours alone",
                    "delete it to have a new one made, with mode 0600");
    }
    if (!text) {
        throw_failure("read " + file, error);
    }
    return std::string(trim(*text));
}

}  // namespace mcpvisor::io
