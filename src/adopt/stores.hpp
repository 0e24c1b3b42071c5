#pragma once

#include <string>
#include <vector>

#include "adopted_files.hpp"

namespace mcpvisor::adopt {

/// All that mcpvisor has stored for a user, but for the hook. Whatever else lies in its folders is
/// not its own. A client may launch it without the user's XDG variables, so both places count.
class Stores {
public:
    explicit Stores(const Environment& environment);

    /// The paths that exist, in the order of their removal.
    Strings list(bool keeps_copy) const;
    /// Keeps the backups and the record of the `stuck` files, and the copy if told to.
    void remove(const Strings& stuck, bool keeps_copy) const;
    /// What is in its folders afterwards.
    Strings left() const;

private:
    /// Ours, beneath one folder that is made for them.
    struct Files {
        std::string folder;
        std::string_view patterns;
        bool is_ours_alone;  ///< that folder, so that it can stand for them

        Strings find() const;
    };
    std::vector<Files> files(bool keeps_copy) const;

    std::vector<AdoptedFiles> records_;
    Strings state_;
    Strings cache_;
    Strings data_;
    Strings releases_;
    std::string home_;
};

}  // namespace mcpvisor::adopt
