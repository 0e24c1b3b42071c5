
#include <cstddef>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/config/target.hpp"

namespace mcpvisor::config {
namespace {

constexpr std::size_t longest_name = 64;
constexpr command::WordList generic_names{
    "index main server app cli run start stdio mcp mod bundle __main__ __init__ "
    "dist build out target debug release src source lib bin cmd scripts esm cjs"};

bool is_generic(std::string_view name) {
    return generic_names.has(lowercase(name));
}

/// Fit for a file name, a URL and a command line.
std::string tidy(std::string_view text) {
    std::string name;
    for (const char letter : text.substr(0, longest_name)) {
        const bool alphanumeric = (letter >= 'a' && letter <= 'z') ||
                                  (letter >= 'A' && letter <= 'Z') ||
                                  (letter >= '0' && letter <= '9');
        if (alphanumeric || letter == '_' || (letter == '.' && !name.empty())) {
            name += letter;
        } else if (!name.empty() && !name.ends_with('-')) {
            name += '-';
        }
    }
    name.resize(name.find_last_not_of(".-") + 1);
    return name;
}

/// The last part of `@scope/name` or `host/owner/name`, or the one before if that says more.
std::string package_name(std::string_view package) {
    const auto name = path::name(package);
    const auto owner = path::name(path::parent(package));
    return tidy(is_generic(name) && !owner.empty() ? owner : name);
}

std::string project_name(std::string folder, const command::ProjectFiles& files) {
    // What is installed inside a project doesn't go by that project's name.
    const bool installed = files.is_installed(folder);
    while (!files.is_shared(folder) && files.is_installed(folder) == installed) {
        if (auto name = package_name(declared_name(folder, files)); !name.empty()) {
            return name;
        }
        folder = std::string(path::parent(folder));
    }
    return {};
}

std::string folder_name(std::string_view folder, const command::ProjectFiles& files) {
    for (; !files.is_shared(folder); folder = path::parent(folder)) {
        if (!is_generic(path::name(folder))) {
            return tidy(path::name(folder));
        }
    }
    return {};
}

std::string code_name(const command::Target& target, const command::ProjectFiles& files) {
    if (target.root.empty() || (target.is_task && files.is_shared(target.root))) {
        return {};
    }
    if (auto name = project_name(target.root, files); !name.empty()) {
        return name;
    }
    if (const auto stem = path::stem(target.entry); !stem.empty() && !is_generic(stem)) {
        return tidy(stem);
    }
    return folder_name(target.root, files);
}

}  // namespace

std::string infer_name(const Definition& definition, const Disk& disk) {
    const auto launch = command_of(definition, disk);
    const auto target = follow(launch);
    for (const auto& name :
         {code_name(target, launch.files), package_name(target.package), tidy(target.program)}) {
        if (!name.empty()) {
            return name;
        }
    }
    return "server";
}

}  // namespace mcpvisor::config
