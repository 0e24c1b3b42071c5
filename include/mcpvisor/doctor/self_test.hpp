#pragma once

#include <string>
#include <vector>

#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::doctor {

struct SelfTest {
    struct Check {
        int promise = 0;
        std::string_view claim;
        std::string failure;  ///< empty if it held
    };

    std::vector<Check> checks;
    platform::Limits limits;

    bool has_passed() const;
    std::string text() const;
    std::string json() const;
};

/// Puts this binary in front of the test server, in a scratch folder. `folder` is where the
/// user's own servers are.
SelfTest test_self(const std::string& folder);

}  // namespace mcpvisor::doctor
