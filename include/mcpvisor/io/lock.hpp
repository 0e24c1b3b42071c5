#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

// A lock goes with its descriptor, to a child too, and the kernel frees it when its last holder
// dies.
namespace mcpvisor::io {

/// Takes a file that is only a lock, and is never removed. Empty if another has it. Throws.
Fd try_lock(const std::string& path);
/// Looks at such a file without taking it.
bool is_locked(const std::string& path);

/// Notes our pid in a lock that we hold, for `holder_of`.
void sign(const Fd& lock);
std::optional<Pid> holder_of(const std::string& path);

/// A lock that lapses unless it is renewed, so that a holder that is suspended keeps nobody out.
class Lease {
public:
    /// Nothing if another has it, and has renewed it within `life`. Throws.
    static std::optional<Lease> try_take(const std::string& path, Duration life);
    static bool is_taken(const std::string& path, Duration life);
    /// Tells its holder that another is waiting.
    static void ask_for(const std::string& path);

    Lease(Lease&&) = default;
    Lease(const Lease&) = delete;
    Lease& operator=(Lease&&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    void renew() const;
    bool is_asked_for() const;

private:
    Lease(std::string path, Fd file) : path_(std::move(path)), file_(std::move(file)) {}

    bool is_held() const;

    std::string path_;
    Fd file_;
};

/// Takes a file of the user's, which may be open for reading alone. Gives `operation_would_block`
/// if another has it.
std::error_code try_lock_users_file(const Fd& file);
/// Opens such a file, or a folder, and keeps those out. Empty if one of them has it, or it is gone.
Fd try_share(const std::string& path);

}  // namespace mcpvisor::io
