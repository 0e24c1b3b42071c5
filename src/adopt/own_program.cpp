#include "own_program.hpp"

#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::adopt {

OwnProgram::OwnProgram(const std::string& config_file, const config::Context& context) {
    const Disk& disk = io::real_disk();
    const auto& environment = context.environment;
    const auto self = disk.real_path(platform::own_program);
    const auto on_path = find_program(disk, config::our_name, context.workspace, environment);
    // A Flatpak has a /usr of its own.
    const auto is_out_of_reach = [&](const std::string& real) {
        return is_transient(real) ||
               (contains(config_file, "/.var/app/") && real.starts_with("/usr/"));
    };
    is_copy = is_out_of_reach(self) || is_installed_copy(self);
    if (!is_out_of_reach(self)) {
        // A link on PATH is better than the file that it leads to, which an upgrade may move.
        path = on_path && disk.real_path(*on_path) == self ? *on_path : self;
        return;
    }
    path = lasting_path(environment);
    is_to_install = !has_current_copy(environment);
    obstacle = is_to_install ? obstacle_to_copy(environment) : "";
    if (obstacle.empty()) {
        return;
    }
    // Unlike a cache or an extension, a global npm package keeps its path through an update.
    if (contains(self, "/lib/node_modules/") && !contains(config_file, "/.var/app/")) {
        path = self;
        is_to_install = false;
    } else if (on_path && !is_out_of_reach(disk.real_path(*on_path)) &&
               disk.is_executable(*on_path)) {
        path = *on_path;
        is_to_install = false;
    }
}

}  // namespace mcpvisor::adopt
