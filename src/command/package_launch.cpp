#include "mcpvisor/command/package_launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "package_launchers.hpp"

namespace mcpvisor::command {

bool PackageLaunch::may_be(std::string_view program) {
    return WordList{"npx uvx uv"}.has(path::name(program));
}

std::unique_ptr<PackageLaunch> PackageLaunch::of(const Command& command) {
    if (!may_be(command.words.front())) {
        return nullptr;
    }
    return path::name(command.words.front()) == "npx" ? read_npx(command) : read_uvx(command);
}

Command PackageLaunch::by_shell(std::string_view prelude, const std::string& program,
                                Words arguments) const {
    Strings words{"sh", "-c", fmt::format(R"({{ {}; }} 2>&-; exec "$0" "$@")", prelude), program};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return command_.then(words);
}

Environment PackageLaunch::variables_in(std::string_view output) {
    return parse_environment(split(output, {"\0", 1}));
}

void PackageLaunch::add_to_key(WordList names) {
    for (const auto& [name, value] : command_.environment) {
        if (names.has(name)) {
            add_to_key(fmt::format("{}={}", name, value));
        }
    }
}

void PackageLaunch::add_program_to_key(const std::string& file) {
    add_to_key(fmt::format("{} {}", file, command_.files.disk().modified(file).value_or(0)));
}

Strings spelt_anew(const Options& options, WordList without) {
    Strings words;
    for (const auto& [name, value, position] : options.flags) {
        if (without.has(name)) {
            continue;
        }
        if (value.empty()) {
            words.push_back(name);
        } else if (name.starts_with("--")) {
            words.push_back(fmt::format("{}={}", name, value));
        } else {
            words.insert(words.end(), {name, value});
        }
    }
    return words;
}

bool is_made_of(std::string_view text, std::string_view others) {
    return std::ranges::all_of(lowercase(text), [&](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || contains(others, {&c, 1});
    });
}

}  // namespace mcpvisor::command
