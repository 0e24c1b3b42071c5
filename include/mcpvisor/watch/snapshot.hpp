#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/watch/selection.hpp"

namespace mcpvisor::watch {

/// How much of a folder's life matters. Each level includes the ones before it.
enum class Interest : std::uint8_t {
    itself,    ///< being moved or deleted
    names,     ///< entries coming and going
    contents,  ///< files being written
};

/// The file system as a scan sees it. Links are followed.
class FileSystem : Pinned {
public:
    struct Node {
        bool is_folder = false;
        bool is_link = false;
        Digest identity{};  ///< tells one folder from another, whatever path leads to it
        std::optional<Digest> stamp{};  ///< changes whenever the file is written
        bool is_fresh = false;          ///< so lately written that the stamp might stay
        std::optional<Instant> written{};
        std::optional<Instant> touched{};  ///< in any way, and no program can set that time
    };

    virtual ~FileSystem() = default;

    /// Nothing for a path that is missing, or neither a file nor a folder.
    virtual std::optional<Node> inspect(const std::string& path) = 0;
    virtual Strings list(const std::string& folder) = 0;
    virtual std::optional<Digest> hash(const std::string& file) = 0;
    virtual void watch_folder(const std::string& folder, Interest interest) = 0;
    /// Makes changes to a link's target count as changes to the link.
    virtual void watch_target(const std::string& link) = 0;
    /// Whether the folder is a repository or a worktree of its own. A submodule is neither.
    virtual bool is_checkout(const std::string& /*folder*/) { return false; }

    /// Where a look has failed. What was known of such a path stands.
    Strings unreadable;
    /// Of the file that was last hashed; empty if that is too large to be anything but a bundle.
    std::string text;
};

/// A file that a scan looked at. A side on which it doesn't exist is unset.
struct Finding {
    std::string path;
    std::optional<Digest> before;
    std::optional<Digest> after;
    std::optional<Instant> written{};
    Role role = Role::given;
    std::optional<Instant> touched{};
    bool is_in_build = false;  ///< it changed while some supervisor was building in that folder
};

/// The content of every watched file, as of the last scan.
class Snapshot {
public:
    using Reader = std::function<void(const Finding& file, std::string_view text)>;

    /// Reads again whatever is at or beneath each path, and watches the folders on the way, each
    /// before it is listed so that nothing slips between. Returns the files that were written,
    /// made or removed. A `reader` is shown each that has new content.
    std::vector<Finding> scan(const Strings& paths, const Selection& selection,
                              FileSystem& file_system, const Reader& reader = {});

    std::size_t size() const { return files_.size(); }

    /// Of the path and content of every file that the server may load, and the same in another
    /// checkout.
    Digest content() const { return Digest{content_}; }

private:
    struct File {
        Digest content{};
        std::optional<Digest> stamp;
        std::uint64_t last_scan = 0;
        Role role{};
        bool is_fresh = false;
    };
    class Walk;

    std::uint64_t content_ = 0;

    std::map<std::string, File, std::less<>> files_;
    std::uint64_t scans_ = 0;
};

}  // namespace mcpvisor::watch
