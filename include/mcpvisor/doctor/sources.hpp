#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/doctor/finding.hpp"

namespace mcpvisor::doctor {

/// An enabled entry that could be read.
struct Subject {
    config::Entry entry;
    std::string_view client{};  ///< empty unless its file was found in a client's place
    /// Why it may not be run, if so. Finding a project's file is no consent to that.
    std::string_view bar{};
};

struct Sources {
    Strings files;
    std::vector<Subject> subjects;
    Findings findings;
};

/// Reads the user's config with the `named` files laid over it or, if none is named, beside each
/// client's file that exists.
Sources read_sources(const Strings& named, const config::Context& context, const Disk& disk);

/// Names the entry in each finding, and masks its secrets.
Findings attribute(Findings findings, const config::Entry& entry);

}  // namespace mcpvisor::doctor
