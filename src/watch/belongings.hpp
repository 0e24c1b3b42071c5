#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "mcpvisor/command/imports.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/watch/selection.hpp"

namespace mcpvisor::watch {

/// Finds what some files of code import, embed or name as a prompt, and a selection lacks.
class Belongings {
public:
    /// `modules` are those that have been looked for by name already, and it adds to them.
    Belongings(const Selection& selection, const Strings& import_folders,
               const command::ProjectFiles& files, std::set<std::string>& modules)
        : selection_(selection),
          import_folders_(import_folders),
          files_(files),
          modules_(modules) {}

    /// Looks for all of those again.
    void place_modules();
    void read(const std::string& file);
    std::vector<Rule> rules() &&;

private:
    void take_import(std::string_view folder, const std::string& name, std::string_view ending);
    void take_module(std::string_view folder, std::string_view name);
    void find_module(const std::string& start, std::string_view name);
    void take_embed(const std::string& folder, const std::string& pattern);
    void take_load(const std::string& folder, const std::string& name);
    void take_mention(const std::string& folder, const std::string& name);
    void take_named(const std::string& folder, const std::string& name);
    bool is_new(const std::string& place) { return tried_.insert(place).second; }
    bool is_loaded(const std::string& file) const;

    const Selection& selection_;
    const Strings& import_folders_;
    const command::ProjectFiles& files_;
    std::set<std::string>& modules_;
    std::unordered_set<std::string> tried_;
    std::map<std::string, bool> packages_;          ///< whether each is a folder of the user's
    std::set<std::string, std::less<>> mentioned_;  ///< the names of files of data
    std::vector<std::pair<std::string, std::string>> loads_;  ///< from a folder, of a name
    std::vector<Rule> rules_;
};

}  // namespace mcpvisor::watch
