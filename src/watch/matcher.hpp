#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "glob.hpp"
#include "mcpvisor/watch/selection.hpp"

namespace mcpvisor::watch {

/// One rule, ready to match paths from its base. It passes over what tools and servers write beside
/// the code. Throws as a `Glob` does.
class Matcher {
public:
    explicit Matcher(const Rule& rule);

    Role role() const { return role_; }
    bool covers(std::string_view file) const;
    bool enters(std::string_view folder) const;

private:
    /// One list of the built-in ignores, but for those that a glob asks for by name, as `*.db` does
    /// and `*` doesn't.
    class Noise {
    public:
        Noise(const std::vector<NamePattern>& list, const Glob& glob);
        bool operator()(std::string_view name) const;

    private:
        const std::vector<NamePattern>* list_;
        std::bitset<64> asked_for_;
    };
    /// One choice made in each of the rule's braces.
    struct Branch {
        Glob glob;
        Noise folders;
        Noise files;
    };

    bool leaves_out(std::string_view path) const;

    Role role_;
    std::string excluded_;
    std::vector<NamePattern> skipped_;
    std::vector<Branch> branches_;  ///< none for a single file
};

}  // namespace mcpvisor::watch
