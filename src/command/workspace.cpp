#include <algorithm>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/project_files.hpp"

// Projects of several packages, in JavaScript, Python, Go and Rust.
namespace mcpvisor::command {
namespace {

using document::Field;

constexpr std::size_t most_members = 500;
constexpr std::size_t longest_member_pattern = 255;
constexpr std::size_t most_dependencies = 64;

Strings member_patterns(const std::string& folder, const ProjectFiles& files) {
    Strings patterns;
    for (const auto* file : {"package.json", "deno.json", "pyproject.toml"}) {
        const auto manifest = read_manifest(folder, file, files);
        std::ranges::copy(
            texts_of(Field(manifest).first_of(
                "workspaces.packages workspaces workspace tool.uv.workspace.members")),
            std::back_inserter(patterns));
    }
    // YAML, but any word that leads to a package will do.
    const auto text = files.read(path::join(folder, "pnpm-workspace.yaml"), largest_manifest);
    for (const auto word : split(text, " \t\r\n'\"[],")) {
        patterns.emplace_back(word);
    }
    return patterns;
}

/// Adds what `pattern` matches beneath `folder`, taking `**` for one level or two.
void add_matches(const std::string& folder, std::string_view pattern, const ProjectFiles& files,
                 Strings& found) {
    const auto globstar = pattern.find("**");
    const std::string start(pattern.substr(0, globstar));
    const auto is_own_folder = [&](const std::string& place) {
        return found.size() < most_members && files.is_folder(place) && !files.is_installed(place);
    };
    for (const auto& choice : globstar == std::string::npos
                                  ? Strings{start}
                                  : Strings{start + '*', path::join(start + '*', "*")}) {
        if (choice.size() <= longest_member_pattern) {
            walk_wildcards(folder, choice, files.disk(), is_own_folder, [&](const auto& place) {
                found.push_back(files.locate(folder, place));
            });
        }
    }
}

struct Member {
    std::string name;
    std::string folder;
};

/// As Python compares names.
std::string normalised(std::string_view name) {
    auto result = lowercase(name);
    std::ranges::replace(result, '_', '-');
    return result;
}

/// Those of the nearest workspace at or above `folder`.
std::vector<Member> members_around(std::string folder, const ProjectFiles& files) {
    Strings folders;
    for (; folders.empty() && !files.is_shared(folder);
         folder = std::string(path::parent(folder))) {
        for (const auto& pattern : member_patterns(folder, files)) {
            add_matches(folder, pattern, files, folders);
        }
    }
    std::vector<Member> members;
    for (const auto& member : folders) {
        members.push_back({normalised(declared_name(member, files)), member});
    }
    return members;
}

std::string folder_of(const std::vector<Member>& members, std::string_view name) {
    auto found = std::ranges::find(members, normalised(name), &Member::name);
    if (found == members.end()) {  // pnpm takes it without its scope too
        found = std::ranges::find(members, normalised(name),
                                  [](const Member& one) { return path::name(one.name); });
    }
    return found == members.end() || name.empty() ? "" : found->folder;
}

// Each gives the folders of the packages that the one in `folder` depends on. Some may be empty,
// missing or installed.

Strings javascript_dependencies(const std::string& folder, const ProjectFiles& files) {
    const auto manifest = read_manifest(folder, "package.json", files);
    Strings found;
    for (const auto* table :
         {"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}) {
        for (const auto& dependency : Field(manifest)[table].children()) {
            // A package manager links it there, unless it does without node_modules.
            const auto link = path::join("node_modules", dependency.name());
            const auto holder = files.any_with(path::join(link, "package.json"), folder);
            if (!holder.empty()) {
                found.push_back(files.locate(holder, link));
            } else if (dependency.raw_text().starts_with("workspace:")) {
                found.push_back(find_member(folder, dependency.name(), files));
            }
        }
    }
    return found;
}

Strings go_dependencies(const std::string& folder, const ProjectFiles& files) {
    Strings found;
    // Only `replace` and `use` name folders.
    for (const auto& file : {path::join(folder, "go.mod"),
                             path::join(files.nearest_with("go.work", folder), "go.work")}) {
        const auto text = files.read(file, largest_manifest);
        for (const auto word : split(text, " \t\r\n\"")) {
            const auto place = files.locate(std::string(path::parent(file)), word);
            const bool is_folder = WordList{"./* ../*"}.has(word) || path::is_absolute(word);
            if (is_folder && files.is_file(path::join(place, "go.mod"))) {
                found.push_back(place);
            }
        }
    }
    return found;
}

Strings rust_dependencies(const std::string& folder, const ProjectFiles& files) {
    const auto top = files.nearest_with("Cargo.toml", path::parent(folder));
    const auto manifest = read_manifest(folder, "Cargo.toml", files);
    const auto workspace = read_manifest(top, "Cargo.toml", files);
    Strings found;
    for (const auto& dependency : Field(manifest)["dependencies"].children()) {
        const auto shared = Field(workspace)["workspace"]["dependencies"][dependency.name()];
        if (dependency["path"]) {
            found.push_back(files.locate(folder, dependency["path"].raw_text()));
        } else if (dependency["workspace"] && shared["path"]) {
            found.push_back(files.locate(top, shared["path"].raw_text()));
        }
    }
    return found;
}

/// The file that `exports` gives Node.js, under whichever conditions.
std::string exported_file(const Field& exports) {
    for (const auto* key : {".", "node", "import", "default", "require"}) {
        if (exports[key]) {
            return exported_file(exports[key]);
        }
    }
    return exports.raw_text();
}

Target code_of(const std::string& package, const Language* language, const ProjectFiles& files) {
    if (language == &languages::javascript || language == &languages::typescript) {
        const auto manifest = read_manifest(package, "package.json", files);
        const auto main =
            resolve_module(files.locate(package, exported_file(Field(manifest)["exports"])), files);
        if (language_of(main) != nullptr) {
            return script_at(main, nullptr, files);
        }
    }
    return {.root = package, .language = language};
}

}  // namespace

std::string find_member(const std::string& folder, std::string_view name,
                        const ProjectFiles& files) {
    const auto member = folder_of(members_around(folder, files), name);
    const auto place = files.locate(folder, name);
    return member.empty() && files.is_file(path::join(place, "package.json")) ? place : member;
}

std::vector<Target> local_dependencies(const Target& target, const ProjectFiles& files) {
    struct Ecosystem {
        const Language* language;
        std::string_view manifest;
        Strings (*dependencies)(const std::string&, const ProjectFiles&);
    };
    static constexpr std::array ecosystems{
        Ecosystem{&languages::javascript, "package.json", javascript_dependencies},
        Ecosystem{&languages::typescript, "package.json", javascript_dependencies},
        Ecosystem{&languages::go, "go.mod", go_dependencies},
        Ecosystem{&languages::rust, "Cargo.toml", rust_dependencies}};
    const auto* ecosystem = std::ranges::find(ecosystems, target.language, &Ecosystem::language);
    if (ecosystem == ecosystems.end()) {
        return {};
    }
    Strings packages{files.nearest_with(ecosystem->manifest, target.root)};
    std::vector<Target> code;
    for (std::size_t at = 0; at < packages.size() && !packages[at].empty(); ++at) {
        for (const auto& package : ecosystem->dependencies(packages[at], files)) {
            if (packages.size() <= most_dependencies && !includes(packages, package) &&
                !files.is_shared(package) && files.is_folder(package) &&
                !files.is_installed(package)) {
                packages.push_back(package);
                code.push_back(code_of(package, target.language, files));
            }
        }
    }
    return code;
}

}  // namespace mcpvisor::command
