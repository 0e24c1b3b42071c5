#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/config/locations.hpp"
#include "report.hpp"

namespace mcpvisor::doctor {

/// An enabled entry that could be read.
struct Subject {
    config::Entry entry;
    /// Empty if it may be run. Finding a project's file is no consent to that.
    std::string_view why_not_run{};
    bool is_cwd_certain = true;  ///< a client may run it from another folder than ours
};

/// Whether mcpvisor launches it, and not a client by itself.
inline bool is_supervised(const config::Entry& entry) {
    return entry.client.empty() || !entry.wrapper.empty();
}

struct Sources {
    Strings files;
    std::vector<Subject> subjects;
    std::vector<Subject> opaque;  ///< fine for their client, but with no definition to examine
    Findings findings;
    std::vector<config::Entry> entries;  ///< of the subjects, then of the opaque ones
};

/// Reads the user's config with each of the `named` files laid over it or, if none is named, beside
/// each client's file that exists. No named file hides another's entries, and a project's is read
/// from that project's folder. Each file is parsed once.
class SourceFinder {
public:
    SourceFinder(Strings named, config::Context context, const Disk& disk)
        : named_(std::move(named)), context_(std::move(context)), disk_(disk) {}

    const std::string& own_folder() const { return context_.workspace; }
    const Sources& seen_from(const std::string& folder);

private:
    /// Takes the entries of `file` that count once all `layers` are laid over the user's config.
    void take_file(const std::string& folder, const std::string& file, const Strings& layers,
                   const config::Location* found = nullptr);

    Strings named_;
    config::Context context_;
    const Disk& disk_;
    config::ParsedFiles parsed_;
    std::map<std::string, Sources> by_folder_;
};

/// The command that gives an entry these server `options`. Any `flags` end in a space.
std::string adopt_command(const config::Entry& entry, std::string_view flags,
                          std::string_view options);

/// Names the entry in each finding, and masks its secrets.
Findings attribute(Findings findings, const config::Entry& entry);

}  // namespace mcpvisor::doctor
