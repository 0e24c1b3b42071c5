#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/command/target.hpp"
#include "mcpvisor/command/typescript.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::watch {
namespace {

using command::Compilation;
using command::EarlierStep;
using command::ProjectFiles;
using command::Target;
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

bool holds_output(const std::string& folder, const Compilation& compilation) {
    return std::ranges::any_of(compilation.outputs,
                               [&](const auto& output) { return path::is_within(output, folder); });
}

/// The command that builds it, in its config's folder.
std::string build_command(const Compilation& compilation, const ProjectFiles& files) {
    const std::string folder(path::parent(compilation.config));
    if (manifest_text(folder, "package.json", "scripts.build", files).empty()) {
        const auto name = path::name(compilation.config);
        const auto* flag = compilation.has_references ? "-b" : "-p";
        return fmt::format("npx tsc {} {}", flag,
                           name == "tsconfig.json" ? "." : command::quote(name));
    }
    for (const auto& [lock, manager] :
         {std::pair{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}}) {
        if (!files.nearest_with(lock, folder).empty()) {
            return fmt::format("{} run build", manager);
        }
    }
    return "npm run build";
}

/// Paths are given from `base` where they lie within it.
Advice advise_on(const Compilation& compilation, const std::string& base,
                 const ProjectFiles& files) {
    const auto shown = [&](const std::string& place) {
        return printable(base.empty() ? place : path::relative(place, base));
    };
    std::string flags;
    for (const auto& folder : compilation.sources) {
        flags += "--watch " +
                 command::quote(shown(
                     holds_output(folder, compilation) ? path::join(folder, "**/*.ts") : folder)) +
                 " ";
    }
    const std::string project(path::parent(compilation.config));
    const auto enter =
        project == base ? "" : fmt::format("cd {} && ", command::quote(shown(project)));
    return {files.is_file(compilation.older_output)
                ? fmt::format("{} is older than {}, so the server runs old code",
                              shown(compilation.older_output), shown(compilation.newer_source))
                : fmt::format("{} has yet to be built from {}", shown(compilation.older_output),
                              shown(compilation.newer_source)),
            fmt::format("give mcpvisor {}--build {}", flags,
                        command::quote(enter + build_command(compilation, files)))};
}

class Inferrer {
public:
    Inferrer(const config::Definition& definition, const command::Command& launch)
        : definition_(definition), launch_(launch), files_(launch.files) {}

    Inference run() && {
        const auto target = follow(launch_);
        take(target);
        if (!target.runnable && definition_.settings.dev && path::has_folder(definition_.command)) {
            // It has yet to be built.
            const auto program = path::resolve(definition_.cwd, definition_.command);
            add(inference_.entries, program);
            inference_.rules.push_back({.base = program, .inferred = true});
        }
        return std::move(inference_);
    }

private:
    void take(const Target& target) {
        if (!target.runnable) {
            return;
        }
        for (const auto& warning : target.warnings) {
            const auto& watch = definition_.settings.watch;
            if (warning.kind != Warning::Kind::cached_copy || !watch || !watch->empty()) {
                add(inference_.advice, advise_on(warning));
            }
        }
        if (!files_.is_installed(target.entry.empty() ? target.root : target.entry)) {
            take_code(target);
            for (const auto& dependency : local_dependencies(target, files_)) {
                watch_folder(dependency.root, dependency.language);
                if (target.earlier_step != EarlierStep::build) {
                    advise_if_stale(dependency, find_compilation(dependency.entry, files_));
                }
            }
        }
        for (const auto& inner : target.inner) {
            take(inner);
        }
    }

    void take_code(const Target& code) {
        const auto earlier_step = code.earlier_step;
        const auto compilation = find_compilation(code.entry, files_);
        if (earlier_step == EarlierStep::build && watch_sources(code, compilation)) {
            return;  // since each start rewrites the output
        }
        advise_if_stale(code, compilation);
        // A script in a package's bin only loads the rest.
        const std::string package(path::parent(code.root));
        const bool is_stub = path::name(code.root) == "bin" &&
                             code.language == &command::languages::javascript &&
                             files_.is_file(path::join(package, "package.json"));
        watch_folder(is_stub ? package : code.root, code.language);
        if (code.entry.empty()) {
            return;
        }
        if (earlier_step == EarlierStep::none ||
            (earlier_step == EarlierStep::unknown && files_.is_file(code.entry))) {
            add(inference_.entries, code.entry);
        }
        if (!Selection(inference_.rules, {}, definition_.cwd).covers(code.entry)) {
            inference_.rules.push_back({.base = code.entry, .inferred = true});
        }
    }

    void advise_if_stale(const Target& code, const std::optional<Compilation>& compilation) {
        if (compilation && !compilation->newer_source.empty() &&
            definition_.settings.build.empty()) {
            // A command that names its script in full may be meant for any folder.
            const bool is_absolute = includes(launch_.words, code.entry);
            add(inference_.advice, advise_on(*compilation, is_absolute ? "" : launch_.cwd, files_));
        }
    }

    /// Returns false if the code doesn't look like a build's output.
    bool watch_sources(const Target& code, const std::optional<Compilation>& compilation) {
        using namespace command::languages;
        if (compilation) {
            for (const auto& folder : compilation->sources) {
                const auto glob = holds_output(folder, *compilation) ? "**/*.{ts,tsx,mts,cts}"
                                                                     : typescript.sources;
                add(inference_.rules,
                    {.base = folder, .glob = std::string(glob), .inferred = true});
            }
            return true;
        }
        if (code.language == nullptr) {
            watch_folder(files_.nearest_with("go.mod", code.root), &go);
            watch_folder(files_.nearest_with("Cargo.toml", code.root), &rust);
            return true;
        }
        // A bundler's output.
        const auto package = files_.nearest_with("package.json", code.root);
        const auto within = path::relative(code.root, package);
        const auto output = path::first_step(within);
        if (package.empty() || code.language != &javascript ||
            !command::WordList{"dist build out lib .output"}.has(output)) {
            return false;
        }
        add(inference_.rules, {.base = package,
                               .glob = std::string(typescript.sources),
                               .inferred = true,
                               .excluded = std::string(output)});
        return true;
    }

    void watch_folder(const std::string& folder, const command::Language* language) {
        if (language != nullptr && !language->sources.empty() && !files_.is_shared(folder)) {
            add(inference_.rules, {.base = folder,
                                   .glob = std::string(language->sources),
                                   .inferred = true,
                                   .excluded = std::string(language->foreign_folder)});
        }
    }

    template <typename Item>
    static void add(std::vector<Item>& list, const Item& item) {
        if (std::ranges::count(list, item) == 0) {
            list.push_back(item);
        }
    }

    const config::Definition& definition_;
    const command::Command& launch_;
    const ProjectFiles& files_;
    Inference inference_;
};

}  // namespace

Inference infer(const config::Definition& definition, const Disk& disk) {
    return Inferrer(definition, command_of(definition, disk)).run();
}

}  // namespace mcpvisor::watch
