#include <algorithm>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::command {

Target follow_script(const Command& command, const Options& options) {
    return script_named(options.operand(), command, options.arguments());
}

Target follow_wrapped(const Command& command, const Options& options) {
    if (options.doubtful) {
        return {.inner = guess_wrapped(command)};
    }
    auto inner = command.then(options.operands);
    inner.provided = true;
    return follow(inner);
}

/// `timeout 5 COMMAND`, `mise exec node@22 go@1 -- COMMAND`, `sops exec-env FILE 'LINE'`
Target follow_past_operand(const Command& command, const Options& options) {
    const auto start = std::ranges::find_if(options.operands, [](const std::string& word) {
        return word == "--" || find_tool(word) != nullptr;
    });
    const bool is_past_dashes = *(options.operands.data() - 1) == "--";
    auto rest = options;
    if (start != options.operands.end() && *start == "--" && !is_past_dashes) {
        rest.operands = {start + 1, options.operands.end()};
    } else if (start != options.operands.begin() && !is_past_dashes) {
        rest.operands = options.arguments();
    }
    const bool is_line = rest.operands.size() == 1 && contains(rest.operand(), " ");
    auto inside = command;
    inside.provided = true;
    return is_line ? follow_shell_script(inside, rest.operand()) : follow_wrapped(command, rest);
}

Target follow_env(const Command& command, const Options& options) {
    auto inner = command.then(options.operands);
    if (options.has({"-i --ignore-environment"})) {
        inner.environment.clear();
    }
    auto& words = inner.words;
    auto word = words.begin();
    for (; word != words.end() && contains(*word, "="); ++word) {
        const auto equals = word->find('=');
        inner.environment[word->substr(0, equals)] = word->substr(equals + 1);
    }
    words.erase(words.begin(), word);
    return follow(inner);
}

Target follow_shell(const Command& command, const Options& options) {
    const auto word = options.operand();
    auto shell = command;
    // Its profile may extend `PATH`.
    shell.provided = command.provided || options.has({"-l --login -i"});
    if (options.has({"-c"})) {
        const auto rest = options.arguments();  // $0, $1, …
        return rest.empty() ? follow_shell_script(shell, word)
                            : follow_shell_script(shell, word, rest.subspan(1), rest.front());
    }
    // A shell looks for a bare name on `PATH` too.
    shell.doubtful = command.doubtful ||
                     (!path::has_folder(word) && !command.files.is_file(command.locate(word)) &&
                      find_program(command.files.disk(), word, command.cwd, command.environment));
    return follow_script(shell, options);
}

Target follow_conda(const Command& command, const Options& options) {
    auto target = follow_wrapped(command, options);
    if (!options.has({"-s --no-capture-output --live-stream"})) {
        target.warnings.push_back({Warning::Kind::no_stdin, "conda run"});
    }
    return target;
}

Target follow_container(const Command& command, const Options& options) {
    const bool is_compose = options.has({"compose"}) || command.words[0].ends_with("compose");
    if (command.doubtful || is_compose || !options.has({"run"})) {
        return {};
    }
    constexpr char registry_end = '/';  // a colon before it is a port's
    const auto image = options.operand();
    return {.package = image.substr(0, image.find_first_of(":@", image.rfind(registry_end) + 1))};
}

}  // namespace mcpvisor::command
