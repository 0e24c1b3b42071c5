#pragma once

#include "mcpvisor/lifecycle/machine.hpp"
#include "world.hpp"

namespace mcpvisor::sim {

/// Whether one client's next tool result must, or may, say that a process was lost. After calls
/// that leave nothing, it hangs on what else the process held.
class Losses {
public:
    void note_sent(const Errand& errand);
    /// A tool call has failed because the process ended.
    void note_told();
    void note_end(const lifecycle::Ending& ending);
    void check_result(bool has_note);

private:
    bool has_called_ = false;  ///< this process
    bool has_called_tool_ = false;
    bool may_hear_ = false;
    bool must_hear_ = false;
};

}  // namespace mcpvisor::sim
