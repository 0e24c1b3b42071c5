#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/dialect.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::adopt {

using document::Field;

/// The lists by which an administrator allows or denies a client's servers by their commands, which
/// a prefix changes. Those that a client gets over the network can't be seen.
class Allowlists {
public:
    Allowlists(const Field& root, const config::Context& context, const Disk& disk) {
        const auto& dialect = config::dialect_of(root);
        const auto top = path::root(context.workspace);
        Strings files;
        if (dialect.has(config::Trait::claude_settings)) {
            files = config::claude_settings_files(context.workspace, context.environment, disk);
        }
        if (dialect.has(config::Trait::copilot_policy)) {
            files.push_back(path::resolve(top, "etc/github-copilot/managed-settings.json"));
        }
        if (dialect.has(config::Trait::codex_policy)) {
            files.push_back(path::resolve(top, "etc/codex/requirements.toml"));
        }
        for (const auto& file : files) {
            policies_.push_back(config::read_or_empty(file, disk));
        }
    }

    /// The file by which the client won't launch this entry with these words; empty if none.
    std::string not_allowing(const std::string& name, const Strings& words) const {
        std::string restricting;
        for (const auto& policy : policies_) {
            const Field root(policy);
            const auto commands = commands_in(root["allowedMcpServers"]);
            const auto identity = root["mcp_servers"][name]["identity"]["command"];
            const auto program = identity["executable"] ? identity["executable"] : identity;
            if (std::ranges::count(commands, words) > 0 || program.raw_text() == words.front()) {
                return {};
            }
            restricting = !commands.empty() || program ? policy.file : restricting;
        }
        return restricting;
    }

    /// The file that denies these very words; empty if none.
    std::string denying(const Strings& words) const {
        const auto found = std::ranges::find_if(policies_, [&](const document::Document& policy) {
            return std::ranges::count(commands_in(Field(policy)["deniedMcpServers"]), words) > 0;
        });
        return found == policies_.end() ? "" : found->file;
    }

private:
    static std::vector<Strings> commands_in(const Field& list) {
        std::vector<Strings> commands;
        for (const auto& rule : list.children()) {
            Strings words;
            for (const auto& word : rule["serverCommand"].children()) {
                words.push_back(word.raw_text());
            }
            if (!words.empty()) {
                commands.push_back(std::move(words));
            }
        }
        return commands;
    }

    std::vector<document::Document> policies_;
};

}  // namespace mcpvisor::adopt
