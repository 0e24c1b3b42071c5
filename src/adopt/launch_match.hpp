#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/config/plugins.hpp"

// Telling from a process's words and variables which of Claude Code's entries launched it.
namespace mcpvisor::adopt {

/// How closely an entry fits, by the letters that it spells out. Nothing if it doesn't fit.
class LaunchMatch {
public:
    LaunchMatch(const config::Field& entry, const config::Definition& server) {
        const auto args = entry["args"].children();
        if (!entry["command"] || args.size() != server.args.size()) {
            return;
        }
        score = 0;
        compare(entry["command"].raw_text(), server.command);
        for (std::size_t at = 0; at < args.size(); ++at) {
            compare(args[at].raw_text(), server.args[at]);
        }
        for (const auto& given : entry["env"].children()) {
            // The hook's shell may have hidden one with a name like my-key.
            if (given.name().find_first_of("-.") == std::string::npos) {
                compare(given.name() + given.raw_text(),
                        given.name() + std::string(variable(server.inherited, given.name())));
            }
        }
    }

    std::optional<std::size_t> score;

private:
    /// A `${…}` may have become anything.
    void compare(std::string_view written, std::string_view actual) {
        for (bool is_first = true; score; is_first = false) {
            const auto opening = written.find("${");
            const auto piece = written.substr(0, opening);
            const bool is_last = opening == std::string_view::npos;
            const auto at = is_last ? actual.rfind(piece) : actual.find(piece);
            if (at == std::string_view::npos || (is_first && at != 0) ||
                (is_last && at + piece.size() != actual.size())) {
                score.reset();
                return;
            }
            *score += piece.size();
            if (is_last) {
                return;
            }
            actual.remove_prefix(at + piece.size());
            written.remove_prefix(std::min(written.find('}', opening), written.size() - 1) + 1);
        }
    }
};

/// The name of the entry that fits best, and of those the first. Empty if none does.
inline std::string entry_that_launched(const config::Definition& server,
                                       const std::vector<document::Document>& files) {
    std::string name;
    std::optional<std::size_t> best;
    for (const auto& file : files) {
        for (const auto& entry : config::plugin_entries(file)) {
            if (const LaunchMatch match(entry, server);
                match.score > best && !trim(entry.name()).empty()) {
                best = match.score;
                name = entry.name();
            }
        }
    }
    return name;
}

}  // namespace mcpvisor::adopt
