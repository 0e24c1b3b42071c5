#include "mcpvisor/command/package.hpp"

#include <algorithm>
#include <tuple>

namespace mcpvisor::command {
namespace {

constexpr std::size_t longest_stub = 1024;
constexpr std::size_t most_sources = 32;
constexpr WordList site_folders{"site-packages dist-packages"};

Strings sorted_list(const std::string& folder, const ProjectFiles& files) {
    auto names = files.disk().list(folder);
    std::ranges::sort(names);
    return names;
}

void add_module(std::string_view module, std::string_view program, const Command& command,
                Strings& code) {
    const auto top = module.substr(0, module.find('.'));
    if (top.empty() || path::has_folder(top)) {
        return;
    }
    for (const auto& folder : module_folders(program, command)) {
        const auto package = path::join(folder, top);
        if (command.files.is_folder(package)) {
            code.push_back(package);
        } else if (command.files.is_file(package + ".py")) {
            code.push_back(package + ".py");
        }
    }
}

}  // namespace

Strings module_folders(std::string_view program, const Command& command) {
    Strings folders;
    for (const auto folder : path::split_list(variable(command.environment, "PYTHONPATH"))) {
        folders.push_back(path::resolve(command.cwd, folder));
    }
    const auto prefix = path::parent(path::parent(program));
    for (const auto& lib : {path::join(prefix, "lib"), path::join(prefix, "local/lib"),
                            path::resolve(variable(command.environment, "HOME"), ".local/lib")}) {
        for (const auto& version : sorted_list(lib, command.files)) {
            if (!version.starts_with("python")) {
                continue;
            }
            for (const auto site : split(site_folders.words, " ")) {
                folders.push_back(path::join(path::join(lib, version), site));
            }
        }
    }
    return folders;
}

std::string module_of_stub(const std::string& file, const ProjectFiles& files) {
    const auto head = files.read(file, longest_stub);
    const auto words = split(head, " \n");
    const auto from = std::ranges::find(words, "from");
    const bool is_stub =
        head.starts_with("#!") && contains(head, "python") && words.end() - from > 1;
    return is_stub ? std::string(from[1]) : "";
}

Strings code_of(const Command& command) {
    const auto& [files, words, cwd] = std::tie(command.files, command.words, command.cwd);
    const auto found = words.empty()
                           ? std::nullopt
                           : find_program(files.disk(), words.front(), cwd, command.environment);
    const auto program = path::resolve(cwd, found.value_or(""));
    Strings code;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const auto file = at == 0 ? program : path::resolve(cwd, words[at]);
        if (at > 0 && words[at - 1] == "-m") {
            add_module(words[at], program, command, code);
        } else if (files.is_file(file) &&
                   (at == 0 || language_of(file) != nullptr || files.read(file, 2) == "#!")) {
            code.push_back(file);
            // A console script stays the same from one release to the next.
            add_module(module_of_stub(file, files), files.disk().real_path(file), command, code);
        }
    }
    return code;
}

Strings release_files(const std::string& code, const ProjectFiles& files) {
    const auto real = files.disk().real_path(code);
    Strings found{real};
    for (const auto& name : sorted_list(real, files)) {
        if (name.ends_with(".py") && found.size() <= most_sources) {
            found.push_back(path::join(real, name));
        }
    }
    if (const auto within = path::after_folder(real, "node_modules"); !within.empty()) {
        const auto steps = path::steps(within);
        auto package = real.substr(0, real.size() - within.size()) + std::string(steps.front());
        if (steps.front().starts_with('@') && steps.size() > 1) {
            package = path::join(package, steps[1]);
        }
        found.push_back(path::join(package, "package.json"));
    } else if (const std::string site(path::parent(real)); site_folders.has(path::name(site))) {
        for (const auto& name : sorted_list(site, files)) {
            if (name.ends_with(".dist-info")) {
                found.push_back(path::join(site, name));
            }
        }
    }
    return found;
}

}  // namespace mcpvisor::command
