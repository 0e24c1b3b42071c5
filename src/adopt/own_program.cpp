#include "own_program.hpp"

#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::adopt {
namespace {

/// In an editor's extension, or among a package manager's modules or caches.
bool is_transient(std::string_view program) {
    return lies_beneath(program, "node_modules") || lies_beneath(program, "extensions") ||
           lies_beneath(program, ".cache");
}

}  // namespace

bool lies_beneath(std::string_view file, std::string_view folders) {
    return !path::after_folder(file, folders).empty();
}

std::string own_file() {
    return io::real_disk().real_path(platform::own_program);
}

OwnProgram::OwnProgram(const std::string& config_file, const config::Context& context) {
    const Disk& disk = io::real_disk();
    const auto& environment = context.environment;
    const auto self = own_file();
    const auto on_path = find_program(disk, config::our_name, context.workspace, environment);
    const bool is_for_flatpak = lies_beneath(config_file, ".var/app");
    // A Flatpak has a /usr of its own.
    const auto is_out_of_reach = [&](const std::string& real) {
        return is_transient(real) ||
               (is_for_flatpak && path::is_within(real, path::resolve(path::root(real), "usr")));
    };
    is_copy = is_out_of_reach(self) || path::ends_with(self, end_of_copys_path);
    if (!is_out_of_reach(self)) {
        // A link on PATH is better than the file that it leads to, which an upgrade may move.
        path = on_path && disk.real_path(*on_path) == self ? *on_path : self;
        return;
    }
    path = path_of_copy(environment);
    is_to_install = !has_current_copy(environment);
    obstacle = is_to_install ? obstacle_to_copy(environment) : std::nullopt;
    if (!obstacle) {
        return;
    }
    if (is_global_package(self) && !is_for_flatpak) {
        path = self;
        is_to_install = false;
    } else if (on_path && !is_out_of_reach(disk.real_path(*on_path)) &&
               disk.is_executable(*on_path)) {
        path = *on_path;
        is_to_install = false;
    }
}

std::string own_command(const config::Context& context) {
    const Disk& disk = io::real_disk();
    const auto environment = with_lasting_path(context.environment);
    const auto self = own_file();
    if (const auto found = find_program(disk, config::our_name, context.workspace, environment)) {
        // A package's command is a script that finds its binary.
        if (const auto real = disk.real_path(*found);
            real == self || (is_transient(real) && is_transient(self))) {
            return config::our_name;
        }
    }
    // From npx, only the copy lasts, which adopt is about to make if there is none.
    const bool is_copys =
        is_transient(self) && !io::data_folder(environment).empty() &&
        (lies_beneath(self, "_npx") || disk.is_executable(path_of_copy(environment)));
    return command::quote(printable(is_copys ? path_of_copy(environment) : self));
}

Environment with_lasting_path(Environment environment) {
    if (const auto found = environment.find("PATH"); found != environment.end()) {
        Strings lasting;
        for (const auto folder : path::split_list(found->second)) {
            if (!path::ends_with(folder, "node_modules/.bin")) {
                lasting.emplace_back(folder);
            }
        }
        found->second = path::join_list(lasting);
    }
    return environment;
}

}  // namespace mcpvisor::adopt
