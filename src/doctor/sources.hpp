#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/doctor/report.hpp"

namespace mcpvisor::doctor {

/// An enabled entry that could be read.
struct Subject {
    config::Entry entry;
    /// Empty if it may be run. Finding a project's file is no consent to that.
    std::string_view why_not_run{};
    bool is_cwd_certain = true;  ///< a client may run it from another folder than ours
};

struct Sources {
    Strings files;
    std::vector<Subject> subjects;
    std::vector<Subject> opaque;  ///< fine for their client, but with no definition to examine
    Findings findings;
};

/// Reads the user's config with each of the `named` files laid over it or, if none is named, beside
/// each client's file that exists. No named file hides another's entries, and a project's is read
/// from that project's folder. No file that is in `parsed` is read again.
Sources read_sources(const Strings& named, const config::Context& context, const Disk& disk,
                     config::ParsedFiles& parsed);

/// Names the entry in each finding, and masks its secrets.
Findings attribute(Findings findings, const config::Entry& entry);

}  // namespace mcpvisor::doctor
