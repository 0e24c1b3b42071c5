#pragma once

#include <optional>

#include "mcpvisor/os/fd.hpp"
#include "mcpvisor/os/loop.hpp"

namespace mcpvisor::os {

/// Tells, once, when the process that started us has ended. Our stdin may not: another process can
/// hold it open.
class ParentWatch : Pinned {
public:
    ParentWatch(Loop& loop, Callback on_exit);

private:
    Fd parent_;
    std::optional<Poll> exited_;
};

}  // namespace mcpvisor::os
