#include "recognition.hpp"

#include <algorithm>
#include <span>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/config/naming.hpp"
#include "mcpvisor/config/target.hpp"

namespace mcpvisor::doctor {
namespace {

/// npm and others overwrite their arguments with one title.
Strings words_of(const platform::Process& process) {
    if (process.argv.size() != 1 || process.argv.front().starts_with('/')) {
        return process.argv;
    }
    const auto words = split(process.argv.front(), " ");
    return {words.begin(), words.end()};
}

bool mentions_mcp(std::string_view text) {
    const auto lower = lowercase(text);
    return std::ranges::any_of(split(lower, "/@-_.: "), [](std::string_view word) {
        return command::WordList{"mcp fastmcp mcpserver modelcontextprotocol"}.has(word);
    });
}

/// A script's interpreter comes before it, and a launcher's path may have been resolved.
bool runs(const Strings& words, const platform::Process& process,
          const config::Definition& definition) {
    const auto count = definition.args.size();
    if (words.size() <= count ||
        !std::ranges::equal(definition.args, std::span(words).last(count))) {
        return false;
    }
    const auto at = words.size() - count - 1;
    // The same relative path in another folder is another program.
    const auto is_relative_script = [](const std::string& word) {
        return !word.starts_with('/') && command::language_of(word) != nullptr;
    };
    return path::name(words[at]) == path::name(definition.command) &&
           (at == 0 || (at == 1 && command::find_tool(words[0]) != nullptr)) &&
           (process.cwd == definition.cwd ||
            std::ranges::none_of(definition.args, is_relative_script));
}

/// Of a package's file, the part that names the package; the project around it says nothing.
std::string_view installed_part(std::string_view file) {
    for (const std::string_view folder : {"/node_modules/", "/site-packages/"}) {
        if (const auto at = file.rfind(folder); at != std::string_view::npos) {
            return file.substr(at + folder.size());
        }
    }
    return path::name(file);
}

}  // namespace

std::string recognise(const platform::Process& process, const std::vector<Subject>& subjects,
                      const Disk& disk) {
    const auto words = words_of(process);
    if (words.empty() || path::name(words.front()).starts_with("mcpvisor")) {
        return {};
    }
    for (const Subject& subject : subjects) {
        if (runs(words, process, subject.entry.definition)) {
            return subject.entry.definition.name;
        }
    }
    if (!process.cwd.starts_with('/') ||
        (!mentions_mcp(process.cwd) && std::ranges::none_of(words, mentions_mcp))) {
        return {};
    }
    const config::Definition definition{.name = {},
                                        .command = words.front(),
                                        .args = {words.begin() + 1, words.end()},
                                        .cwd = process.cwd,
                                        .inherited = process.environment};
    const auto target = follow(command_of(definition, disk));
    auto name = config::infer_name(definition, disk);
    // A project's name is also that of its build scripts, which have no client on their stdin.
    const bool is_piped =
        process.input.starts_with("pipe:") || process.input.starts_with("socket:");
    const bool is_server = (mentions_mcp(name) && is_piped) || mentions_mcp(target.package) ||
                           mentions_mcp(installed_part(target.entry));
    return is_server ? name : "";
}

std::string show_command(const platform::Process& process, const std::vector<Subject>& subjects) {
    const auto line = process.argv.empty() ? process.name : join(process.argv, " ");
    secrets::Redactor redactor;
    redactor.learn_arguments(process.argv);
    redactor.learn_inherited(process.environment);
    for (const Subject& subject : subjects) {
        redactor.learn_all(subject.entry.redactor);
    }
    redactor.learn_keys_in(line);
    return shorten(redactor.show(line), 200);
}

}  // namespace mcpvisor::doctor
