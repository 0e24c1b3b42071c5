#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"

// This process and its surroundings.
namespace mcpvisor::platform {

/// On Linux it works even after the binary has been replaced or deleted.
extern const char* const own_program;
/// The binary that is now where ours was, which an upgrade may have put there; or else ours.
std::string installed_program();

/// Undoes what a careless parent can hand down: closed standard streams, blocked signals, a low
/// limit on open files. Call it first.
void prepare_process();

/// Keeps a static binary to the host and user look-ups that are built into it: the system's
/// plug-ins need the system's C library. Call it before a look-up, and not from a worker thread.
void confine_lookups();

/// Goes on in a child, under `name`, while this process exits. Call it before any thread starts.
void detach(std::string_view name);

/// Has `program` take this process over, with the same variables. Returns only if it can't.
void become(const std::string& program, Strings argv);

/// The first bytes that come on our stdin, which stay there for its next reader. Empty unless it
/// is a socket or a pipe; nothing if it is still silent at `deadline`.
std::optional<std::string> peek_input(Instant deadline);

/// Makes this process deaf to the request with which a stop begins.
void ignore_requests_to_stop();

/// Our parent as of `prepare_process`. An orphan's new parent need not be pid 1.
Pid first_parent();

/// Tells, once, when the process that started us has ended. Our stdin may not: another process can
/// hold it open.
class ParentWatch : Pinned {
public:
    ParentWatch(io::Loop& loop, io::Callback on_exit);

private:
    void look();

    io::Callback on_exit_;
    io::Timer next_look_;  ///< where the system won't tell
    io::Fd parent_;
    std::optional<io::Poll> exited_;
};

}  // namespace mcpvisor::platform
