#pragma once

#include <string>
#include <string_view>

#include "fake_disk.hpp"
#include "mcpvisor/config/load.hpp"

namespace mcpvisor::testing {

/// A workspace and a home in memory. Relative paths start at the workspace.
struct ConfigFixture {
    static constexpr std::string_view users_file = "/home/ann/.config/mcpvisor/servers.json";

    FakeDisk disk;
    config::Context context{"/src/shop",
                            {{"HOME", "/home/ann"}, {"PATH", "/bin"}, {"CITY", "Oslo"}}};
    config::Config result;

    std::string write(std::string_view file, std::string_view content) {
        auto clean = path::resolve(context.workspace, file);
        disk.files[clean] = content;
        return clean;
    }

    const config::Config& load(const Strings& files) {
        return result = config::load(files, context, disk);
    }

    const config::Config& read(std::string_view file, std::string_view content) {
        return load({write(file, content)});
    }

    /// Reads a file whose only server, "a", has these members.
    const config::Definition& define(const std::string& members, std::string_view file = "my.json",
                                     const std::string& section = "mcpServers") {
        read(file, "{\"" + section + R"(": {"a": {)" + members + "}}}");
        return server("a");
    }

    const config::Definition& server(const std::string& name) const {
        return result.servers.at(name).definition;
    }

    std::string problems() const { return describe(result.problems()); }
    std::string warnings() const { return describe(result.warnings); }

    static std::string describe(const std::vector<config::Problem>& problems) {
        Strings lines;
        for (const auto& problem : problems) {
            lines.push_back(problem.describe());
        }
        return join(lines, "\n");
    }
};

/// An input, and part of what must be said of it.
struct Refusal {
    std::string input;
    std::string_view words;
};

}  // namespace mcpvisor::testing
