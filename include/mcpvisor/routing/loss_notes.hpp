#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/mcp/method.hpp"

namespace mcpvisor::routing {

/// Tells each session that had used a lost process of that loss, once, in its next tool result.
/// Otherwise its model goes on in the wrong repository or page.
class LossNotes {
public:
    void launched() { users_.clear(); }
    void note_user(SessionId reader) { users_.insert(reader); }
    /// The current process is lost, with what it held.
    void note_loss(const std::string& why);
    /// It has left, or has been told in another way.
    void forget(SessionId reader);

    /// What it is to be told once it has moved to another process: `why`, if it has used this one.
    std::string note_for_move(SessionId reader, const std::string& why) const;
    void adopt(SessionId reader, std::string note);

    bool any() const { return !owed_.empty(); }
    /// The result of this method with the note; nothing if none is owed, or it is no tool's result.
    std::optional<std::string> add_to(std::string_view result, mcp::Method method,
                                      SessionId reader);

private:
    std::set<SessionId> users_;
    std::map<SessionId, std::string> owed_;
};

}  // namespace mcpvisor::routing
