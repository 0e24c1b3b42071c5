#include "npm.hpp"

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::command {
namespace {

/// Earlier ones run scripts from files that they then delete, or as another user than ours.
constexpr std::string_view oldest_npm = "9.1";

}  // namespace

std::optional<NpmInstallation> find_npm(const Command& command) {
    const auto& files = command.files;
    const auto script = command.real_program(command.words.front());
    const std::string npm(path::parent(path::parent(script)));
    const auto manifest = read_manifest(npm, "package.json", files);
    const document::Field package(manifest);
    if (!WordList{"npx-cli.js npm-cli.js"}.has(path::name(script)) ||
        package["name"].raw_text() != "npm" ||
        is_older_version(package["version"].raw_text(), oldest_npm)) {
        return std::nullopt;
    }
    const auto node = command.real_program(interpreter_of(script, files));
    const bool is_node = path::name(node).starts_with("node") && files.read(node, 2) != "#!";
    return is_node ? std::optional(NpmInstallation{npm, node}) : std::nullopt;
}

std::optional<std::set<std::string>> npmrc_files(const Command& command,
                                                 const NpmInstallation& installation) {
    const auto& environment = command.environment;
    std::set known{path::join(installation.npm, "npmrc"),
                   path::join(variable(environment, "HOME"), ".npmrc"),
                   path::join(command.cwd, ".npmrc")};
    for (auto folder = command.cwd; !path::is_root(folder) && !folder.empty();) {
        folder = std::string(path::parent(folder));
        known.insert(path::join(folder, ".npmrc"));
    }
    for (const auto& prefix :
         {command.files.locate(installation.node, "../.."),
          std::string(path::root(installation.node)), std::string(variable(environment, "PREFIX")),
          std::string(variable(environment, "npm_config_prefix")),
          std::string(variable(environment, "NPM_CONFIG_PREFIX"))}) {
        known.insert(path::join(prefix, "etc/npmrc"));
    }
    std::erase_if(known, [&](const auto& file) { return !command.files.is_file(file); });
    auto all = known;
    for (const auto& file : known) {
        for (const std::string_view key : {"prefix", "globalconfig", "userconfig"}) {
            const auto value = setting_in(file, key, command);
            if (!value) {
                return std::nullopt;
            }
            if (!value->empty()) {
                all.insert(path::resolve(
                    command.cwd, key == "prefix" ? path::join(*value, "etc/npmrc") : *value));
            }
        }
    }
    return all;
}

std::optional<std::string> setting_in(const std::string& file, std::string_view key,
                                      const Command& command) {
    std::string value;
    const auto text = command.files.read(file, largest_manifest);
    for (const auto line : split(text, "\r\n")) {
        const auto words = split(line, " \t=");
        if (words.empty() || split(words[0], "\"'[") != std::vector{key}) {
            continue;
        }
        if (words.size() != 2 || words[0] != key) {
            return std::nullopt;
        }
        value = words[1];
    }
    for (const std::string_view home : {"~/", "${HOME}/"}) {
        if (key != shell_key && value.starts_with(home)) {
            value = path::join(variable(command.environment, "HOME"), value.substr(home.size()));
        }
    }
    return value.find_first_of("$~\"'#;\\") == std::string::npos ? std::optional(value)
                                                                 : std::nullopt;
}

}  // namespace mcpvisor::command
