#include "layout.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_places = 10'000;

/// A package.json in `dist` only tells Node.js of the files' kind.
bool lies_in_output(std::string_view place, std::string_view project) {
    return !project.empty() && output_folders.has(path::first_step(path::relative(place, project)));
}

/// With no manifest to go by, the folder above the outermost package, or above a build's output.
std::string likely_project(const Target& target, const ProjectFiles& files) {
    auto folder = target.root;
    while (!files.is_shared(folder) && files.is_file(path::join(folder, "__init__.py"))) {
        folder = std::string(path::parent(folder));
    }
    for (const auto inner : {std::string_view(folder), path::parent(folder)}) {
        if ((output_folders.has(path::name(inner)) || path::name(inner) == "src") &&
            !files.is_shared(inner)) {
            return std::string(path::parent(inner));
        }
    }
    return folder;
}

bool is_typescript_output(const Target& target, const Layout& layout, const ProjectFiles& files) {
    if (target.language != &languages::javascript || layout.top == layout.project) {
        return false;
    }
    const auto named =
        manifest_text(layout.project, "tsconfig.json", "compilerOptions.outDir", files);
    const auto source = path::join(path::join(layout.project, "src"), path::stem(target.entry));
    return named.empty() ? path::name(layout.top) == "lib" && files.is_file(source + ".ts")
                         : files.locate(layout.project, named) == layout.top;
}

/// The folders that tsconfig.json includes.
Strings typescript_folders(const Layout& layout, const ProjectFiles& files) {
    const auto manifest = read_manifest(layout.project, "tsconfig.json", files);
    const document::Field config(manifest);
    Strings folders;
    for (const auto& pattern :
         command::texts_of(config.first_of("include compilerOptions.rootDir"))) {
        const auto folder = files.locate(layout.project, pattern.substr(0, pattern.find('*')));
        if (files.is_folder(folder) && !files.is_shared(folder) &&
            !contains(layout.language->tests, std::string(path::name(folder)) + " ")) {
            add(folders, folder);
        }
    }
    return folders;
}

bool has_file_at_top(const Rule& rule, const ProjectFiles& files) {
    const Selection selection({rule}, {}, path::top);
    return std::ranges::any_of(files.disk().list(rule.base), [&](const std::string& name) {
        return selection.covers(path::join(rule.base, name));
    });
}

/// Nothing if that folder is unlikely to hold any.
std::optional<Rule> sources_in(const std::string& folder, const Layout& layout,
                               const ProjectFiles& files) {
    const auto& language = *layout.language;
    // A bundler also takes plain JavaScript, and any build may just copy.
    const auto plain =
        &language == &languages::javascript ? languages::typescript.code : language.code;
    const bool is_project = folder == layout.project;
    const bool is_typed = is_project && files.is_file(path::join(folder, "tsconfig.json"));
    const bool holds_output = path::is_within(layout.top, folder) && layout.top != folder;
    Rule rule{folder, std::string(is_typed || plain.empty() ? language.sources : plain), Role::code,
              holds_output ? std::string(path::relative(layout.top, folder)) : "", language.tests};
    const bool is_likely = !rule.glob.empty() && !files.is_shared(folder) &&
                           (!is_project || is_typed || has_file_at_top(rule, files));
    return is_likely ? std::optional(std::move(rule)) : std::nullopt;
}

std::vector<Rule> sources_of(const Target& target, const Layout& layout,
                             const ProjectFiles& files) {
    const auto* language = layout.language;
    if (target.language == nullptr) {
        return language == nullptr ? std::vector<Rule>{}
                                   : code_in(layout.project, *language, files);
    }
    const bool is_javascript = language == &languages::javascript;
    const auto stem = path::join(path::parent(target.entry), path::stem(target.entry));
    if (is_javascript && files.is_file(stem + ".ts") && !files.is_shared(layout.top)) {
        return {{layout.top, std::string(language->sources), Role::code, "", language->tests}};
    }
    if (layout.output.empty() && language != &languages::jvm) {
        return {};
    }
    const auto home =
        layout.output.empty() ? layout.project : std::string(path::parent(layout.output));
    auto folders =
        is_javascript && home == layout.project ? typescript_folders(layout, files) : Strings{};
    if (const auto usual = path::join(home, "src"); folders.empty()) {
        folders = {files.is_folder(usual) ? usual : layout.project};
    }
    std::vector<Rule> rules;
    for (const auto& folder : folders) {
        if (auto rule = sources_in(folder, layout, files)) {
            rules.push_back(std::move(*rule));
        }
    }
    return rules;
}

/// "{.md,.mdx}"
std::string prompt_endings() {
    auto list = "{" + std::string(command::prompt_extensions.words) + "}";
    std::ranges::replace(list, ' ', ',');
    return list;
}

/// A folder of output that stands beside its `src`, as in `server/dist`; or empty.
std::string nested_output(const Target& target, const Layout& layout, const ProjectFiles& files) {
    for (std::string_view folder = target.root; folder.size() > layout.top.size();
         folder = path::parent(folder)) {
        if (output_folders.has(path::name(folder)) &&
            files.is_folder(path::join(path::parent(folder), "src"))) {
            return std::string(folder);
        }
    }
    return {};
}

std::vector<Rule> class_path_rules(const Target& target, const ProjectFiles& files) {
    std::vector<Rule> rules;
    for (const auto& place : target.load_path) {
        if (path::name(place) == "*") {
            rules.push_back({std::string(path::parent(place)), "*.jar", Role::code});
        } else {
            rules.push_back({place, files.is_folder(place) ? "**/*.class" : "", Role::code});
        }
    }
    return rules;
}

}  // namespace

std::string find_project(std::string_view folder, const command::Language& language,
                         const ProjectFiles& files) {
    std::string project;
    for (const auto name : split(language.manifests, " ")) {
        const auto found = files.nearest_with(name, folder);
        project = found.size() > project.size() ? found : project;
    }
    const auto outer = project.empty() ? "" : find_project(path::parent(project), language, files);
    return lies_in_output(project, outer) ? outer : project;
}

std::vector<Rule> code_in(const std::string& folder, const command::Language& language,
                          const ProjectFiles& files) {
    if (language.code.empty() || files.is_shared(folder)) {
        return {};
    }
    return {{folder, std::string(language.code), Role::code, std::string(language.foreign),
             language.tests}};
}

Rule prompts_in(const std::string& folder) {
    const auto names = "{*" + prompt_endings() + ",*{prompt,instruction}*.txt}";
    return {folder, path::join("**", names), Role::prompt, "", documents.words};
}

Rule prompt_folders_in(const std::string& folder, bool at_any_depth) {
    constexpr std::string_view folders = "{prompts,templates}/**";
    const auto glob = path::join(folders, "*{" + prompt_endings() + ",.txt,.yaml,.yml}");
    return {folder, at_any_depth ? path::join("**", glob) : glob, Role::prompt, "",
            documents.words};
}

Layout layout_of(const Target& target, const ProjectFiles& files) {
    Layout layout{.project = {}, .top = {}, .output = {}, .language = target.language};
    if (target.language != nullptr) {
        layout.project = find_project(target.root, *target.language, files);
    }
    for (const auto* compiled : {&languages::go, &languages::rust}) {
        if (layout.language == nullptr) {
            layout.project = find_project(target.root, *compiled, files);
            layout.language = layout.project.empty() ? nullptr : compiled;
        }
    }
    if (layout.project.empty()) {
        layout.project = likely_project(target, files);
    }
    const auto step = path::first_step(path::relative(target.root, layout.project));
    // A script in a package's bin only loads the rest.
    const bool is_at_top = target.root == layout.project || step == "bin" || step == "exe";
    layout.top = is_at_top ? layout.project : path::join(layout.project, step);
    layout.output = is_at_top ? "" : nested_output(target, layout, files);
    layout.top = layout.output.empty() ? layout.top : layout.output;
    if (lies_in_output(layout.top, layout.project) || is_typescript_output(target, layout, files)) {
        layout.output = layout.top;
    }
    if (target.language == &languages::jvm) {
        layout.code = class_path_rules(target, files);
    } else if (target.language != nullptr) {
        const bool is_flat = target.language == &languages::dotnet;
        layout.code = code_in(is_flat ? target.root : layout.top, *target.language, files);
    }
    if (!target.entry.empty()) {
        if (!Selection(layout.code, {}, path::top).covers(target.entry)) {
            layout.code.push_back({target.entry, "", Role::code});
        }
        layout.sources = sources_of(target, layout, files);
    }
    return layout;
}

Strings manifests_of(const std::string& project, const command::Language* language,
                     const ProjectFiles& files) {
    Strings found;
    if (language == nullptr || language->locks.empty()) {
        return found;
    }
    for (const auto name : split(language->manifests, " ")) {
        found.push_back(path::join(project, name));
    }
    for (const auto name : split(language->locks, " ")) {
        const auto holder = files.nearest_with(name, project);
        found.push_back(path::join(holder.empty() ? project : holder, name));
    }
    return found;
}

WallTime time_of(const std::string& file, const ProjectFiles& files) {
    return WallTime(Duration(files.disk().modified(file).value_or(0)));
}

DatedFile newest_file(const std::vector<Rule>& rules, const ProjectFiles& files) {
    const Selection selection(rules, {}, path::top);
    Strings places;
    std::ranges::transform(rules, std::back_inserter(places), &Rule::base);
    DatedFile newest;
    for (std::size_t at = 0; at < std::min(places.size(), most_places); ++at) {
        const auto place = places[at];
        if (selection.covers(place)) {
            if (const auto time = time_of(place, files);
                newest.path.empty() || time > newest.time) {
                newest = {place, time};
            }
        } else if (selection.enters(place) && !path::name(place).starts_with('.')) {
            for (const auto& name : files.disk().list(place)) {
                places.push_back(path::join(place, name));
            }
        }
    }
    return newest;
}

}  // namespace mcpvisor::watch
