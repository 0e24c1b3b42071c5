#pragma once

#include <string>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::adopt {

/// All that mcpvisor has stored for a user, but for the hook. Whatever else lies in its folders is
/// not its own. A client may launch it without the user's XDG variables, so both places count.
class Stores {
public:
    explicit Stores(const Environment& environment);

    /// The paths that exist, in the order of their removal.
    Strings list() const;
    /// Keeps the backups and the record of the `stuck` files, and the copy if told to.
    void remove(const Strings& stuck, bool keeps_copy) const;
    /// What is in its folders afterwards.
    Strings left() const;

private:
    Strings everyday() const;
    Strings copies() const;

    Strings state_;
    Strings cache_;
    Strings data_;
    Strings releases_;
    std::string home_;
};

}  // namespace mcpvisor::adopt
