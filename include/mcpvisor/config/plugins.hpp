#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/reader.hpp"

// The servers that come with a client's plugins and extensions. An update replaces their files, so
// we only read those, and pass over one that is broken.
namespace mcpvisor::config {

struct PluginServer {
    std::string_view client;
    std::string origin;  ///< as in "plugin playwright@official"
    std::string file;
    std::string name;
    bool is_remote = false;

    bool operator==(const PluginServer&) const = default;
};

/// Of the plugins that are switched on for this user in this workspace.
std::vector<PluginServer> find_plugin_servers(const Context& context, const Disk& disk);

/// The files that define the servers of the Claude Code plugin in `folder`.
std::vector<Document> read_claude_plugin(const std::string& folder, const Context& context,
                                         const Disk& disk);
/// The entries in one of those.
std::vector<Field> plugin_entries(const Document& document);

}  // namespace mcpvisor::config
