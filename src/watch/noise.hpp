#pragma once

#include <string_view>
#include <vector>

#include "watch/glob.hpp"

namespace mcpvisor::watch {

/// The built-in ignores: what tools and servers write beside the code.
class Noise {
public:
    /// All of them but those that `glob` asks for by name, as `*.db` does and `*` doesn't.
    explicit Noise(const Glob& glob);

    // Paths are relative to the base of the rule.
    bool hides_file(std::string_view file) const;
    bool hides_folder(std::string_view folder) const;

private:
    std::vector<NamePattern> folders_;
    std::vector<NamePattern> files_;
};

}  // namespace mcpvisor::watch
