#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/manifest.hpp"

// These compile a whole project as they start, so its root matters more than any one file.
namespace mcpvisor::command {
namespace {

/// The folder of a Go package that is given by its path on disk or within the current module.
std::string go_package_folder(const std::string& package, const Command& command) {
    if (package.starts_with('.') || path::is_absolute(package)) {
        return command.locate(package);
    }
    const auto root = command.files.nearest_with("go.mod", command.cwd);
    const auto module = root.empty() ? "" : go_module(root, command.files);
    if (module.empty() || contains(package, "@") || !path::is_within(package, module)) {
        return {};
    }
    return command.files.locate(root, path::relative(package, module));
}

}  // namespace

Target follow_go(const Command& command, const Options& options) {
    if (options.operands.empty()) {
        return {};
    }
    const auto& word = options.operands[0];
    Target target;
    if (word.ends_with(".go")) {
        target = script_named(word, command);
    } else if (const auto folder = go_package_folder(word, command);
               !folder.empty() && command.files.is_folder(folder)) {
        target = {.root = folder, .language = &languages::go};
    } else if (!command.doubtful) {
        return {.package = word.substr(0, word.find('@'))};
    }
    if (const auto module = command.files.nearest_with("go.mod", target.root); !module.empty()) {
        target.root = module;
    }
    return target;
}

Target follow_cargo(const Command& command, const Options& options) {
    const auto start = command.locate(options.value({"--manifest-path"}));
    return {.root = command.files.nearest_with("Cargo.toml", start), .language = &languages::rust};
}

}  // namespace mcpvisor::command
