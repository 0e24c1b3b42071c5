#pragma once

#include <optional>
#include <string>

#include "prefix.hpp"

namespace mcpvisor::config {

/// What adopt has done to a file, and the edits that take it back. That is told by how two versions
/// differ: the file as we last left it, and the same without any edit of ours.
class History {
public:
    /// Unless both versions can be read, nothing is known.
    History(const ClientFile& file, const AdoptionRequest& request, const Context& context,
            const Disk& disk);

    /// Whether adopt put the launch's prefix there.
    bool is_ours(const Launch& launch) const;

    // Each returns the words that the entry should then have.
    /// Throws an `Error` if the prefix is laid out so that it can't be taken off.
    Strings remove(const Launch& launch, Editor& editor) const;
    /// For a prefix that adopt only found, and may have mended.
    Strings restore(const Launch& launch, Editor& editor) const;

    /// The bytes of today's file without any edit of ours.
    std::string unadopted() const;

private:
    /// An entry in the two versions. Both are null unless it is in both.
    struct Past {
        const Launch* unadopted = nullptr;
        const Launch* left = nullptr;
    };
    Past past_of(const Launch& launch) const;

    const ClientFile& file_;
    bool is_undoing_;
    std::optional<ClientFile> unadopted_;
    std::optional<ClientFile> left_;
};

}  // namespace mcpvisor::config
