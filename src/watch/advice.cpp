#include "advice.hpp"

#include <fmt/core.h>

#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::watch {
namespace {

using command::Warning;

/// Up to its script. The rest may come from a file, and hold secrets that nothing else knows.
std::string show_replacement(Strings words) {
    const auto script = std::ranges::find_if(
        words, [](const std::string& word) { return command::language_of(word) != nullptr; });
    const bool is_cut = words.end() - script > 1;
    words.erase(is_cut ? script + 1 : words.end(), words.end());
    secrets::Redactor redactor;
    redactor.learn_arguments(words);
    for (auto& word : words) {
        redactor.learn_keys_in(path::has_folder(word) ? "" : word);
        word = command::quote(redactor.show(word));
    }
    return shorten(join(words, " "), 300) + (is_cut ? " …" : "");
}

std::string build_command(const std::string& project, const ProjectFiles& files) {
    if (manifest_text(project, "package.json", "scripts.build", files).empty()) {
        return "npx tsc -p .";
    }
    for (const auto& [lock, manager] :
         {std::pair{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}}) {
        if (!files.nearest_with(lock, project).empty()) {
            return fmt::format("{} run build", manager);
        }
    }
    return "npm run build";
}

}  // namespace

Advice advise_on(const Warning& warning) {
    const auto replacement =
        warning.replacement.empty() ? "the server" : show_replacement(warning.replacement);
    switch (warning.kind) {
    case Warning::Kind::watcher:
        return {warning.culprit +
                    " restarts the server unseen, which hides its crashes and skips the handshake",
                fmt::format("run {} in its place, and mcpvisor reloads it", replacement)};
    case Warning::Kind::cached_copy:
        return {warning.culprit + " runs a cached copy of the project, which edits don't reach",
                fmt::format("run {} in its place", replacement)};
    case Warning::Kind::no_stdin: break;
    }
    return {warning.culprit + " gives the server no stdin, so it hears no request",
            "add --no-capture-output after run", true};
}

Advice advise_on(const Layout& layout, const std::string& entry, const std::string& source,
                 const std::string& base, const ProjectFiles& files) {
    const auto shown = [&](const std::string& place) {
        return printable(base.empty() ? place : path::relative(place, base));
    };
    std::string flags;
    for (const auto& rule : layout.sources) {
        const bool holds_output = path::is_within(layout.top, rule.base);
        flags += fmt::format(
            "--watch {} ",
            command::quote(shown(holds_output ? path::join(rule.base, "**/*.ts") : rule.base)));
    }
    const auto enter = layout.project == base
                           ? ""
                           : fmt::format("cd {} && ", command::quote(shown(layout.project)));
    return {fmt::format(fmt::runtime(files.is_file(entry)
                                         ? "{} is older than {}, so the server runs old code"
                                         : "{} has yet to be built from {}"),
                        shown(entry), shown(source)),
            fmt::format("{}{}--build {}", Advice::give, flags,
                        command::quote(enter + build_command(layout.project, files)))};
}

}  // namespace mcpvisor::watch
