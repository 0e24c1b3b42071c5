#include <algorithm>

#include "advice.hpp"
#include "layout.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::watch {
namespace {

using Rules = std::vector<Rule>;

constexpr std::string_view resources = "**/*.{properties,xml,json,yaml,yml,txt,md}";
constexpr std::string_view env_files = "{.env,.env.*}";
constexpr std::string_view unused_env_files = "*.example *.sample *.template *.test *.bak";
constexpr std::string_view build_scripts =
    "{,scripts/}{build,{tsup,tsdown,esbuild,rollup,vite}.config}.*";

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
        Strings side_files = sighting_.side_files;
        each_target(outer, [&](const Target& target) {
            if (target.runnable) {
                std::ranges::copy(target.side_files, std::back_inserter(side_files));
                take_written(target);
            }
        });
        for (const auto& code : sighting_.code) {
            take_code(code, true);
        }
        std::ranges::for_each(sighting_.warnings, [&](const auto& one) { advise(one); });
        for (const auto& file : has_own_server_ ? side_files : Strings{}) {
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
        const auto manifests = manifests_of(layout.project, layout.language, files_);
        Strings env_folders{launch_.cwd, code.root, layout.project};
        for (const auto& file : manifests) {
            add(inference_.rules, {file, "", code.language ? Role::manifest : Role::repair});
            if (!path::is_within(file, layout.project) && !files_.is_installed(file)) {
                env_folders.emplace_back(path::parent(file));
            }
        }
        for (const auto& folder : env_folders) {
            if (folder == layout.project || !files_.is_shared(folder)) {
                add(inference_.rules,
                    {folder, std::string(env_files), Role::part, "", unused_env_files});
            }
        }
        if (code.language == &languages::typescript) {
            add(inference_.rules, {path::join(layout.project, "tsconfig.json"), "", Role::part});
        }
        if (code.language == &languages::typescript || code.language == &languages::javascript) {
            take_subpath_imports(layout.project);
        }
        if (code.language != nullptr) {
            take_load_path(code, layout);
        }
        for (auto dependency : local_dependencies(code, files_)) {
            dependency.is_wrapped = code.is_wrapped;
            take_package(dependency, layout_of(dependency, files_));
        }
    }

    /// Returns whether each launch compiles it, so that only its sources matter.
    bool take_package(const Target& code, const Layout& layout) {
        const bool may_be_built =
            code.is_wrapped && !layout.sources.empty() && settings_.build.empty();
        const bool launch_builds = may_be_built && sighting_.builds != Sighting::Builds::unknown;
        for (auto rule : launch_builds ? Rules{} : layout.code) {
            rule.role = may_be_built ? Role::staged : Role::code;
            add(inference_.rules, rule);
            take_prompts(layout.top, layout);
        }
        if (!layout.output.empty()) {
            add(inference_.outputs, layout.output);
        }
        if (may_be_built) {
            take_build(layout);
        }
        // Until a launch has been seen, it may yet turn out to build.
        const bool is_known = !code.is_wrapped || sighting_.launched != WallTime{};
        if (!layout.sources.empty() && settings_.build.empty() && !launch_builds && is_known) {
            take_compilation(code, layout);
        }
        return launch_builds;
    }

    /// All that a launch may build from.
    void take_build(const Layout& layout) {
        for (auto rule : layout.sources) {
            rule.role = Role::staged;
            add(inference_.rules, rule);
            take_prompts(rule.base, layout);
        }
        for (const auto& file : manifests_of(layout.project, layout.language, files_)) {
            add(inference_.rules, {file, "", Role::manifest});
        }
        if (!files_.is_shared(layout.project)) {
            add(inference_.rules, {path::join(layout.project, "tsconfig.json"), "", Role::part});
            add(inference_.rules, {layout.project, std::string(build_scripts), Role::part});
        }
    }

    void take_prompts(const std::string& folder, const Layout& layout) {
        if (files_.is_shared(folder) || layout.language == nullptr ||
            layout.language->code.empty() ||
            (layout.code.front().glob.empty() && folder == layout.top)) {
            return;
        }
        if (!files_.is_shared(layout.project)) {
            add(inference_.rules, prompt_folders_in(layout.project, false));
        }
        if (folder != layout.project) {
            add(inference_.rules, prompts_in(folder));
        }
        // It walks no folder that the code's own rule doesn't.
        auto nested = prompt_folders_in(folder, true);
        nested.excluded = layout.language->foreign;
        nested.skipped = layout.language->tests;
        add(inference_.rules, nested);
    }

    /// What `#name` stands for, by package.json.
    void take_subpath_imports(const std::string& project) {
        const auto manifest = read_manifest(project, "package.json", files_);
        for (const auto& entry : document::Field(manifest)["imports"].children()) {
            for (const auto& choice :
                 entry.children().empty() ? std::vector{entry} : entry.children()) {
                const auto text = choice.raw_text();
                const auto star = text.find('*');
                const auto place = path::resolve(project, text.substr(0, star));
                if (text.starts_with('.') && star == std::string::npos) {
                    add(inference_.rules, {place, "", Role::part});
                } else if (text.starts_with('.') && place != project) {
                    for (const auto& rule : code_in(place, languages::typescript, files_)) {
                        add(inference_.rules, {rule.base, rule.glob, Role::part, "", rule.skipped});
                    }
                }
            }
        }
    }

    void take_load_path(const Target& code, const Layout& layout) {
        for (const auto& folder : {layout.project, path::join(layout.project, "src"),
                                   std::string(path::parent(code.entry))}) {
            if (!folder.empty() && files_.is_folder(folder)) {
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
