#pragma once

#include <optional>

#include "adoption.hpp"
#include "editor.hpp"

namespace mcpvisor::adopt {

/// What adopt has done to a file, and the edits that take it back. That is told by how two versions
/// differ: the file as we last left it, and the same without any edit of ours.
class History {
public:
    /// Unless both versions can be read, nothing is known.
    History(const ClientFile& file, const AdoptionRequest& request, const config::Context& context,
            const Disk& disk);

    /// Whether an undo removes the launch's prefix. One in adopt's own form that adopt only found
    /// stays for as long as there is something else to take back.
    bool is_ours(const Launch& launch) const;

    // Each returns the words that the entry should then have.
    /// Throws an `Error` if the prefix is laid out so that it can't be taken off.
    Strings remove(const Launch& launch, Editor& editor) const;
    /// Takes back what adopt changed in a prefix that it only found. Later edits stay.
    Strings restore(const Launch& launch, Editor& editor) const;

    /// What takes back every edit of ours.
    const Splices& undo_all() const { return undo_all_; }

private:
    /// An entry in the two versions. Both are null unless it is in both.
    struct Past {
        const Launch* unadopted = nullptr;
        const Launch* left = nullptr;
    };
    Past past_of(const Launch& launch) const;
    /// Whether adopt put the prefix there: by the record or, where that is silent, by its form.
    bool was_put(const Launch& launch) const;

    const ClientFile& file_;
    bool is_undoing_;
    bool is_on_record_;
    std::optional<ClientFile> unadopted_;
    std::optional<ClientFile> left_;
    Splices undo_all_;
};

}  // namespace mcpvisor::adopt
