#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::watch {

/// Tells a build's own output from an edit made while it ran. The first must not start another
/// build and the second must, yet no event says who wrote a file.
///
/// What lies with the entry is output. A file that has changed while nobody was building, or that
/// a build has left alone, is a source. Any other gets one more build, and is output if that writes
/// it too. Files that come or go are judged together, by their top folder and extension.
class BuildOutputs {
public:
    enum class Build : std::uint8_t { succeeded, failed, another_command };

    explicit BuildOutputs(std::string cwd) : cwd_(std::move(cwd)) {}

    void aim(Strings entries, Strings folders);
    /// A file changed while nobody was building.
    void note_edit(const std::string& path);
    /// Leaves of all that was written during a build what may be edits. Returns a changed file that
    /// is taken for output from now on; or empty.
    std::string sift(std::vector<Finding>& written, Build build);

    bool is_source(const std::string& path) const { return sources_.contains(path); }
    bool lies_with_entry(const std::string& path) const;
    bool is_output(const Finding& file) const;

private:
    std::string key_of(const Finding& file) const;
    bool is_always_written(const std::string& key) const;

    std::string cwd_;
    Strings entries_;
    Strings folders_;
    std::set<std::string> sources_;
    std::set<std::string> tried_;  ///< have had their one more build, since the last edit
    std::set<std::string> named_;
    std::optional<std::set<std::string>> always_written_;  ///< by each build that succeeded
    unsigned builds_since_edit_ = 0;
};

}  // namespace mcpvisor::watch
