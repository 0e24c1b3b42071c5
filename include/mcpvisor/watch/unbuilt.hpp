#pragma once

#include <string>
#include <vector>

#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::watch {

/// Code that somebody else compiles.
struct Compilation {
    std::string project;
    std::string entry;
    std::vector<Rule> sources{};
    std::vector<Rule> outputs{};
    std::string newer_source{};  ///< than all the output, when this was made; or empty
    WallTime saved{};            ///< that one
};

/// The sources that have changed since their compiler last wrote anything.
class Unbuilt {
public:
    void aim(const std::vector<Compilation>& compilations, WallTime wall, Instant now);
    void note(const std::vector<Finding>& findings, Instant now);
    void note_compiler(bool is_watching) { has_compiler_ = is_watching; }

    /// Until then, the output may be on its way.
    Instant awaited_until() const;
    /// "src/a.ts is newer than its build, dist/index.js"; or empty.
    std::string describe(const std::string& cwd) const;

private:
    struct Project {
        std::string folder;
        std::string entry;
        Selection sources;
        Selection outputs;
        std::string newer_source;
        Instant saved;
    };

    std::vector<Project> projects_;
    bool has_compiler_ = false;
};

}  // namespace mcpvisor::watch
