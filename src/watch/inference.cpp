#include <algorithm>

#include "advice.hpp"
#include "layout.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::watch {
namespace {

using Rules = std::vector<Rule>;

constexpr std::string_view own_folder_prompts =
    "**/{*.{md,mdx,prompt,j2,jinja,jinja2,hbs,mustache,tmpl},*{prompt,instruction}*.txt}";
constexpr std::string_view prompt_folders =
    "{prompts,templates}/**/*.{md,mdx,prompt,j2,jinja,jinja2,hbs,mustache,tmpl,txt,yaml,yml}";
constexpr std::string_view resources = "**/*.{properties,xml,json,yaml,yml,txt,md}";
constexpr std::string_view no_prompts =
    "README* CHANGELOG* AGENTS.md CLAUDE.md test tests __tests__";

class Inferrer {
public:
    Inferrer(const config::Definition& definition, const command::Command& launch,
             const Sighting& sighting)
        : settings_(definition.settings),
          launch_(launch),
          files_(launch.files),
          sighting_(sighting) {}

    Inference run() && {
        const auto outer = follow(launch_);
        Strings env_files = sighting_.env_files;
        each_target(outer, [&](const Target& target) {
            if (target.runnable) {
                std::ranges::copy(target.env_files, std::back_inserter(env_files));
                take_written(target);
            }
        });
        for (const auto& code : sighting_.code) {
            take_code(code, true);
        }
        std::ranges::for_each(sighting_.warnings, [&](const auto& one) { advise(one); });
        for (const auto& file : has_own_server_ ? env_files : Strings{}) {
            add(inference_.rules, {file, "", Role::part});
        }
        const auto& program = launch_.words.front();
        if (!outer.runnable && settings_.dev && path::has_folder(program)) {
            // It has yet to be built.
            add(inference_.entries, path::resolve(launch_.cwd, program));
            add(inference_.rules, {inference_.entries.back(), "", Role::code});
        }
        return std::move(inference_);
    }

private:
    void advise(const command::Warning& warning) {
        const bool watches = !settings_.watch || !settings_.watch->empty();
        const auto advice = advise_on(warning);
        if ((watches || warning.kind != command::Warning::Kind::cached_copy) &&
            std::ranges::count(inference_.advice, advice.cause, &Advice::cause) == 0) {
            inference_.advice.push_back(advice);
        }
    }

    void take_written(const Target& target) {
        std::ranges::for_each(target.warnings, [&](const auto& one) { advise(one); });
        if (!is_own(target, files_)) {
            return;
        }
        const bool is_launcher = target.is_task || target.language == &languages::shell;
        inference_.awaits_look |= is_launcher;
        if (is_launcher && sighting_.is_blind) {
            take_project(target.root);
        }
        const bool is_seen = std::ranges::count(sighting_.code, target.entry, &Target::entry) > 0;
        if (!target.is_task && !is_seen) {
            take_code(target, false);
        }
    }

    /// All its code, in the languages that it has a manifest for, or else in the likeliest.
    void take_project(const std::string& folder) {
        using namespace languages;
        if (files_.is_shared(folder)) {  // as is an image's project, if that is also its home
            for (const auto name : split(output_folders.words, " ")) {
                if (const auto output = path::join(folder, name); files_.is_folder(output)) {
                    take_project(output);
                }
            }
            return;
        }
        bool has_manifest = false;
        for (const auto* language : {&typescript, &python, &ruby, &php, &go, &rust}) {
            if (const auto project = find_project(folder, *language, files_); !project.empty()) {
                take_code({.root = project, .language = language}, false);
                has_manifest = true;
            }
        }
        for (const auto* language : {&typescript, &python}) {
            if (!has_manifest) {
                take_code({.root = folder, .language = language}, false);
            }
        }
    }

    void take_code(const Target& code, bool is_seen) {
        const auto layout = layout_of(code, files_);
        const bool launch_builds = take_package(code, layout);
        if (!code.entry.empty() && !launch_builds && (is_seen || !code.is_wrapped)) {
            add(inference_.entries, code.entry);
            inference_.is_entry_wrapped |= code.is_wrapped;
        }
        if (code.language == &languages::shell) {
            return;
        }
        has_own_server_ = true;
        for (const auto& folder : {layout.project, launch_.cwd, code.root}) {
            for (const auto* name : {".env", ".env.local"}) {
                if (folder == layout.project || !files_.is_shared(folder)) {
                    add(inference_.rules, {path::join(folder, name), "", Role::part});
                }
            }
        }
        if (code.language != nullptr) {
            take_manifests(layout, Role::manifest);
            take_load_path(code, layout);
        } else {
            take_manifests(layout, Role::repair);
        }
        for (auto dependency : local_dependencies(code, files_)) {
            dependency.is_wrapped = code.is_wrapped;
            take_package(dependency, layout_of(dependency, files_));
        }
    }

    /// Returns whether each launch compiles it, so that only its sources matter.
    bool take_package(const Target& code, const Layout& layout) {
        using enum Sighting::Builds;
        const bool may_be_built = code.is_wrapped && !layout.sources.empty() &&
                                  sighting_.builds != no && settings_.build.empty();
        const bool launch_builds = may_be_built && sighting_.builds != unknown;
        if (!launch_builds) {
            std::ranges::for_each(layout.code,
                                  [&](const Rule& one) { add(inference_.rules, one); });
            take_prompts(layout.top, layout);
        }
        if (!layout.sources.empty() && layout.top != layout.project) {
            add(inference_.outputs, layout.top);
        }
        if (may_be_built) {
            take_manifests(layout, Role::manifest);
            for (const auto& rule : layout.sources) {
                add(inference_.rules, rule);
                take_prompts(rule.base, layout);
            }
        }
        // Until a launch has been seen, it may yet turn out to build.
        const bool is_known = !code.is_wrapped || sighting_.launched != WallTime{};
        if (!layout.sources.empty() && settings_.build.empty() && !launch_builds && is_known) {
            take_compilation(code, layout);
        }
        return launch_builds;
    }

    void take_prompts(const std::string& folder, const Layout& layout) {
        if (files_.is_shared(folder) || layout.code.empty() || layout.code.front().glob.empty() ||
            layout.language == &languages::shell || layout.language == &languages::jvm) {
            return;
        }
        const auto rule = [](const std::string& base, std::string glob) {
            return Rule{base, std::move(glob), Role::prompt, "", no_prompts};
        };
        if (!files_.is_shared(layout.project)) {
            add(inference_.rules, rule(layout.project, std::string(prompt_folders)));
        }
        if (folder != layout.project) {
            add(inference_.rules, rule(folder, std::string(own_folder_prompts)));
        }
        // It walks no folder that the code's own rule doesn't.
        auto nested = rule(folder, path::join("**", prompt_folders));
        nested.excluded = layout.language->foreign;
        add(inference_.rules, nested);
    }

    /// A workspace keeps its lock file above the package.
    void take_manifests(const Layout& layout, Role role) {
        if (layout.language == nullptr || layout.language == &languages::jvm) {
            return;
        }
        for (const auto list : {layout.language->manifests, layout.language->locks}) {
            for (const auto name : split(list, " ")) {
                const auto holder =
                    list == layout.language->locks ? files_.nearest_with(name, layout.project) : "";
                add(inference_.rules,
                    {path::join(holder.empty() ? layout.project : holder, name), "", role});
            }
        }
    }

    void take_load_path(const Target& code, const Layout& layout) {
        for (const auto& folder : {layout.project, std::string(path::parent(code.entry))}) {
            if (!folder.empty()) {
                add(inference_.import_folders, folder);
            }
        }
        for (const auto& folder : code.load_path) {
            if (code.language == &languages::jvm) {
                if (files_.is_folder(folder) && folder != launch_.cwd) {
                    add(inference_.rules, {folder, std::string(resources), Role::prompt});
                }
            } else if (!files_.is_installed(folder)) {
                add(inference_.import_folders, folder);
            } else if (path::is_within(folder, layout.project) &&
                       !files_.is_shared(layout.project)) {
                // pip changes no lock file, but each release has a folder of its own here.
                add(inference_.rules, {folder, "*.dist-info/INSTALLER", Role::manifest});
            }
        }
    }

    void take_compilation(const Target& code, const Layout& layout) {
        if (!settings_.dev && layout.language != &languages::javascript) {
            return;
        }
        const auto source = newest_file(layout.sources, files_);
        const bool is_stale = !source.path.empty() && source.time > time_of(code.entry, files_) &&
                              source.time > newest_file(layout.code, files_).time;
        if (is_stale && command::language_of(source.path) == &languages::typescript) {
            // A command that names its script in full may be meant for any folder.
            const auto base = includes(launch_.words, code.entry) ? "" : launch_.cwd;
            add(inference_.advice, advise_on(layout, code.entry, source.path, base, files_));
        }
        if (settings_.dev) {
            Compilation compilation{.project = layout.project, .entry = code.entry};
            // The output too, in case the user watches something else.
            for (const auto& rules : {layout.sources, settings_.watch ? layout.code : Rules{}}) {
                for (auto rule : rules) {
                    rule.role = Role::source;
                    add(inference_.rules, rule);
                }
            }
            compilation.sources = layout.sources;
            compilation.outputs = layout.code;
            compilation.newer_source = is_stale ? source.path : "";
            compilation.saved = is_stale ? source.time : WallTime{};
            inference_.compilations.push_back(std::move(compilation));
        }
    }

    const config::Settings& settings_;
    const command::Command& launch_;
    const ProjectFiles& files_;
    const Sighting& sighting_;
    Inference inference_;
    bool has_own_server_ = false;  ///< and not only a wrapper for an installed one
};

}  // namespace

bool Inference::has_plan_of(const Inference& other) const {
    const auto have_same = [](const auto& one, const auto& two) {
        return std::ranges::is_permutation(one, two);
    };
    const auto entry = &Compilation::entry;
    return have_same(rules, other.rules) && have_same(entries, other.entries) &&
           have_same(import_folders, other.import_folders) &&
           std::ranges::is_permutation(compilations, other.compilations, {}, entry, entry);
}

Inference infer(const config::Definition& definition, const Disk& disk, const Sighting& sighting) {
    return Inferrer(definition, command_of(definition, disk), sighting).run();
}

}  // namespace mcpvisor::watch
