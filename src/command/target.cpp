#include "mcpvisor/command/target.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "follow.hpp"

namespace mcpvisor::command {
namespace {

constexpr unsigned deepest_nesting = 16;
constexpr std::size_t longest_shebang = 256;
constexpr unsigned most_guesses = 3;

const Language* shebang_language(const std::string& file, const ProjectFiles& files) {
    const auto head = files.read(file, longest_shebang);
    if (!head.starts_with("#!")) {
        return nullptr;
    }
    for (const auto word : split(std::string_view(head).substr(0, head.find('\n')), "#! \t\r")) {
        if (const auto* tool = find_tool(word); tool != nullptr && tool->language != nullptr) {
            return tool->language;
        }
    }
    return nullptr;
}

/// The real path of the command's program; empty if that doesn't exist.
std::string locate_program(const Command& command) {
    const auto& word = command.words.front();
    const auto found = path::has_folder(word) ? word
                                              : find_program(command.files.disk(), word,
                                                             command.cwd, command.environment);
    const auto file = command.locate(found.value_or(""));
    return command.files.is_file(file) ? file : "";
}

/// The command without the flags that `names` lists, and their values.
Strings without_flags(const Command& command, const Options& options, WordList names) {
    Strings kept;
    bool is_dropped = false;
    for (std::size_t at = 0; at < command.words.size(); ++at) {
        const auto flag = std::ranges::find(options.flags, at, &Options::Flag::position);
        if (flag != options.flags.end()) {
            is_dropped = names.has(flag->name);
        }
        if (!is_dropped || at >= command.words.size() - options.operands.size()) {
            kept.push_back(command.words[at]);
        }
    }
    return kept;
}

Target follow_tool(const Command& command) {
    const auto invocation = read_invocation(command.words);
    if (!invocation || invocation->options.has(invocation->tool->syntax.opaque)) {
        return {};
    }
    const auto& [tool, options] = *invocation;
    auto inside = command;
    inside.cwd = command.locate(options.value(tool->syntax.directory));
    inside.doubtful = command.doubtful || options.doubtful;
    inside.provided = command.provided || options.has(tool->syntax.script);
    auto target = options.has(tool->syntax.script)
                      ? follow_shell_line(inside, options.value(tool->syntax.script))
                      : tool->follow(inside, options);
    for (const auto& flag : options.flags) {
        const bool is_preload = flag.name == "-r" && tool->follow == follow_javascript;
        if (!is_preload && !tool->side_file.has(flag.name)) {
            continue;
        }
        const auto file = inside.locate(flag.value.empty() ? ".env" : flag.value);
        if (contains(flag.name, "env") ||
            (inside.files.is_file(file) && !inside.files.is_installed(file))) {
            target.side_files.push_back(file);
        }
    }
    const auto watching = std::ranges::find_if(
        options.flags, [names = tool->watching](const auto& flag) { return names.has(flag.name); });
    if (watching != options.flags.end()) {
        target.warnings.push_back({Warning::Kind::watcher,
                                   std::string(path::name(command.words[0])) + " " + watching->name,
                                   without_flags(command, options, tool->watching)});
    }
    return target;
}

/// The tool that an installed script is: `.bin/tsx`, `npm/bin/npx-cli.js`, `tsx/dist/cli.mjs`.
std::string tool_installed_at(std::string_view file) {
    const auto package = path::first_step(path::after_folder(file, "node_modules"));
    const auto stem = path::stem(file);
    for (const auto name : {stem, stem.substr(0, stem.rfind('-')), package}) {
        if (find_tool(name) != nullptr) {
            return std::string(name);
        }
    }
    return {};
}

/// What an installed script goes on to run, if it is a runner or a console script.
std::vector<Target> look_into(const Target& script, const Command& command, Words arguments) {
    if (!command.files.is_installed(script.entry)) {
        return {};
    }
    if (const auto tool = tool_installed_at(script.entry); !tool.empty()) {
        auto inner = command.then_provided(tool, arguments);
        inner.python = script.entry;
        return {follow(inner)};
    }
    const auto own = behind_stub(script.entry, command);
    return own.entry.empty() ? std::vector<Target>{} : std::vector{own};
}

Target follow_program(const std::string& file, const Command& command) {
    const auto& files = command.files;
    auto target = script_at(file, shebang_language(file, files), files);
    target.inner = look_into(target, command, Words(command.words).subspan(1));
    if (!files.is_installed(file)) {
        return target;
    }
    return target.inner.empty() ? Target{} : target.inner.front();
}

/// A program that is in no row, and is at `file` if that isn't empty.
Target follow_unknown(const std::string& file, const Command& command) {
    const auto& word = command.words.front();
    Target target;
    if (!file.empty()) {
        target = follow_program(file, command);
    } else if (command.is_wrapped && path::has_folder(word) && !command.doubtful &&
               !contains(word, "$")) {
        target = script_at(command.locate(word), nullptr, command.files);
    } else if (command.provided) {
        const auto project = command.files.nearest_with("pyproject.toml", command.cwd);
        target = console_script(word, project, command.files);
    }
    const bool is_out_of_reach = runs_elsewhere(word) || path::stem(word) == "mcpvisor";
    if (target.inner.empty() && target.language == nullptr && !is_out_of_reach) {
        target.inner = guess_wrapped(command);
    }
    return target;
}

/// Users give their own servers such names, too.
bool is_namesake(const std::string& file, const ProjectFiles& files) {
    return WordList{"mcp fastmcp air op time"}.has(path::name(file)) && !files.is_installed(file);
}

}  // namespace

Command Command::then(Words inner) const {
    auto next = *this;
    next.words.assign(inner.begin(), inner.end());
    ++next.depth;
    return next;
}

Command Command::then_provided(const std::string& program, Words arguments) const {
    auto next = then(arguments);
    next.words.insert(next.words.begin(), program);
    next.provided = true;
    return next;
}

std::string Command::real_program(const std::string& name) const {
    const auto found = find_program(files.disk(), name, cwd, environment);
    return found ? locate(*found) : "";
}

std::string interpreter_of(const std::string& script, const ProjectFiles& files) {
    const auto head = files.read(script, 256);
    if (!head.starts_with("#!")) {
        return {};
    }
    auto words = split(std::string_view(head).substr(2, head.find('\n') - 2), " \t");
    if (words.size() > 1 && path::name(words[0]) == "env") {
        words.erase(words.begin(), words.begin() + (words[1] == "-S" ? 2 : 1));
    }
    const bool is_plain = !words.empty() && !words[0].starts_with('-') && !contains(words[0], "=");
    return is_plain ? std::string(words[0]) : "";
}

Target follow(const Command& command) {
    if (command.words.empty() || command.depth > deepest_nesting) {
        return {};
    }
    const auto& word = command.words.front();
    const auto file = locate_program(command);
    const bool exists = !file.empty();
    const bool is_tool = find_tool(word) != nullptr && !is_namesake(file, command.files);

    auto target = is_tool ? follow_tool(command) : follow_unknown(file, command);
    target.is_wrapped |= command.is_wrapped;
    const bool may_yet_appear = command.is_wrapped || (command.provided && !path::has_folder(word));
    if (!exists && !may_yet_appear) {
        target.runnable = false;
    }
    // After an unknown flag the word may be its value, and a URL may hold credentials.
    const bool is_program = is_tool || exists || (!command.doubtful && !contains(word, ":"));
    if (target.program.empty() && is_program) {
        // A whole command line given as one word must not lend its arguments.
        target.program = path::name(exists ? word : word.substr(0, word.find_first_of(" =$")));
    }
    return target;
}

std::vector<Target> guess_wrapped(const Command& command) {
    const Words words = command.words;
    for (std::size_t at = 1, tries = 0; at < words.size() && tries < most_guesses; ++at) {
        if (words[at - 1] == "--" || find_tool(words[at]) != nullptr) {
            ++tries;
            auto inner = command.then(words.subspan(at));
            inner.provided = inner.doubtful = true;
            inner.depth += most_guesses;
            const auto target = follow(inner);
            // After `--`, a server may as well be given a file of data.
            if (target.language != nullptr ||
                (!target.entry.empty() && command.files.disk().is_executable(target.entry))) {
                return {target};
            }
        }
    }
    return {};
}

Target script_at(const std::string& file, const Language* fallback, const ProjectFiles& files) {
    const auto entry = files.locate(path::top, file);
    const auto* language = language_of(entry);
    return {.entry = entry,
            .root = std::string(path::parent(entry)),
            .language = language != nullptr ? language : fallback};
}

Target script_named(std::string_view word, const Command& command, Words arguments) {
    const auto file = command.locate(word);
    const bool is_code = language_of(word) != nullptr;
    // URLs, `npm:` specifiers and placeholders mean something to a tool, but name no file.
    const bool is_path = word.find_first_of(":$~*`") == std::string_view::npos;
    const bool awaited = is_code && is_path && !command.doubtful &&
                         command.files.disk().kind(file) == Disk::Kind::missing;
    const bool present = command.files.is_file(file) && (is_code || !command.doubtful);
    if (!awaited && !present) {
        return {};
    }
    auto target = script_at(file, find_tool(command.words.front())->language, command.files);
    target.inner = look_into(target, command, arguments);
    return target;
}

}  // namespace mcpvisor::command
