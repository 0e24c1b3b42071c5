#pragma once

#include <map>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "mcpvisor/command/imports.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/watch/survey.hpp"

namespace mcpvisor::watch {

/// Finds what some files of code import, embed or name as a prompt, and a selection lacks.
class Belongings {
public:
    /// It adds to the `names`.
    Belongings(const Selection& selection, const Strings& import_folders,
               const command::ProjectFiles& files, UsedNames& names)
        : selection_(selection), import_folders_(import_folders), files_(files), names_(names) {}

    /// Looks for all the modules among those again.
    void place_modules();
    /// What a source takes in is a source too.
    void read(const std::string& file, std::string_view text, bool is_source);
    std::vector<Rule> rules() &&;

private:
    void take_import(std::string_view folder, const std::string& name, std::string_view ending);
    void find_import(const std::string& place, std::string_view ending, bool may_appear);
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
    UsedNames& names_;
    std::unordered_set<std::string> tried_;
    std::map<std::string, bool> packages_;  ///< whether each is a folder of the user's
    std::vector<std::pair<std::string, std::string>> loads_;  ///< from a folder, of a name
    std::vector<Rule> rules_;
};

}  // namespace mcpvisor::watch
