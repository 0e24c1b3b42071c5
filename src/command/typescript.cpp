#include "mcpvisor/command/typescript.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/target.hpp"

namespace mcpvisor::command {
namespace {

// These bound the work, which is done before a server starts.
constexpr std::size_t most_configs = 32;
constexpr std::size_t most_places = 5000;

/// A tsconfig.json, with what it extends. Its paths are absolute.
class TsConfig {
public:
    TsConfig(std::string file, const ProjectFiles& files)
        : file_(std::move(file)), folder_(path::parent(file_)), files_(&files) {
        read(file_);
        if (include_.empty()) {
            include_ = listed_.empty() ? Strings{folder_} : listed_;
        }
    }

    const std::string& file() const { return file_; }
    const Strings& references() const { return references_; }
    const std::string& output() const { return out_dir_; }

    /// Whether `script` is made from a source of this project. A bundler's folder is in no config.
    bool claims(const std::string& script) {
        const auto top = path::join(folder_, path::steps(path::relative(script, folder_)).front());
        const bool is_named = !out_dir_.empty() && path::is_within(script, out_dir_);
        if (out_dir_.empty() && WordList{"dist build out"}.has(path::name(top))) {
            out_dir_ = top;
        }
        return std::ranges::any_of(sources(), [&](const std::string& source) {
            return is_named || includes(outputs_of(source), script);
        });
    }

    Strings source_folders() const {
        Strings folders;
        for (const auto& pattern : include_) {
            const auto fixed = pattern.substr(0, pattern.find_first_of("*?"));
            std::string folder(fixed == pattern && !files_->is_file(fixed) ? fixed
                                                                           : path::parent(fixed));
            folder = path::is_within(root_dir_, folder) ? root_dir_ : folder;
            if (files_->is_folder(folder) && !includes(folders, folder)) {
                folders.push_back(folder);
            }
        }
        return folders;
    }

    Strings sources() const {
        auto places = source_folders();
        Strings found;
        for (std::size_t at = 0; at < std::min(places.size(), most_places); ++at) {
            const auto place = places[at];
            const auto name = path::name(place);
            if (name.starts_with('.') || name == "node_modules" || place == out_dir_ ||
                matches(exclude_, place)) {
                continue;
            }
            if (WordList{".ts .tsx .mts .cts"}.has(path::extension(name))) {
                found.insert(found.end(),
                             matches(include_, place) && !contains(name, ".d.") ? 1 : 0, place);
                continue;
            }
            for (const auto& child : files_->disk().list(place)) {
                places.push_back(path::join(place, child));
            }
        }
        return found;
    }

    /// Without `rootDir`, where it goes depends on all the other sources, so each way is given.
    Strings outputs_of(const std::string& source) const {
        const auto extension = path::extension(source);
        const auto script =
            source.substr(0, source.size() - extension.size()) +
            (extension == ".mts" || extension == ".cts" ? std::string{'.', extension[1]} : ".") +
            "js";
        if (out_dir_.empty()) {
            return {script};
        }
        Strings outputs;
        const auto top = root_dir_.empty() ? folder_ : root_dir_;
        for (auto root = path::parent(source); path::is_within(root, top) && !path::is_root(root);
             root = path::parent(root)) {
            outputs.insert(outputs.begin(), path::join(out_dir_, path::relative(script, root)));
        }
        return outputs;
    }

private:
    static bool matches(const Strings& patterns, const std::string& place) {
        return std::ranges::any_of(patterns, [&](std::string pattern) {
            // Here a star crosses folders anyway.
            for (auto at = pattern.find("**/"); at != std::string::npos; at = pattern.find("**/")) {
                pattern.replace(at, 3, "*");
            }
            return matches_wildcards(pattern, place) ||
                   matches_wildcards(path::join(pattern, "*"), place);
        });
    }

    /// A path is from the file that gives it, unless it opens with the placeholder.
    Strings paths(const document::Field& field, const std::string& from) const {
        constexpr std::string_view placeholder = "${configDir}";
        auto texts = texts_of(field);
        for (auto& text : texts) {
            text = files_->locate(from, text.starts_with(placeholder)
                                            ? folder_ + text.substr(placeholder.size())
                                            : text);
        }
        return texts;
    }

    std::string base_named(const std::string& name, const std::string& from) const {
        for (const auto* ending : {"", ".json", "/tsconfig.json"}) {
            const auto file = name.starts_with('.') || path::is_absolute(name)
                                  ? name + ending
                                  : path::join("node_modules", name + ending);
            const auto holder =
                path::is_within(file, "node_modules") ? files_->nearest_with(file, from) : from;
            if (auto found = files_->locate(holder, file); files_->is_file(found)) {
                return found;
            }
        }
        return {};
    }

    void read(const std::string& file) {
        if (file.empty() || ++reads_ > most_configs) {
            return;
        }
        const std::string from(path::parent(file));
        const auto manifest = read_manifest(from, path::name(file), *files_);
        const document::Field config(manifest);
        for (const auto& base : texts_of(config["extends"])) {
            read(base_named(base, from));
        }
        for (const auto& [key, list] :
             {std::pair{"include", &include_}, {"files", &listed_}, {"exclude", &exclude_}}) {
            *list = config[key] ? paths(config[key], from) : *list;
        }
        for (const auto& [key, place] : {std::pair{"outDir", &out_dir_}, {"rootDir", &root_dir_}}) {
            const auto given = paths(config["compilerOptions"][key], from);
            *place = given.empty() ? *place : given.front();
        }
        references_.clear();  // they aren't inherited
        for (const auto& reference : config["references"].children()) {
            const auto place = files_->locate(from, reference["path"].raw_text());
            references_.push_back(files_->is_folder(place) ? path::join(place, "tsconfig.json")
                                                           : place);
        }
    }

    std::string file_;
    std::string folder_;
    const ProjectFiles* files_;
    std::size_t reads_ = 0;
    std::string out_dir_;
    std::string root_dir_;
    Strings include_;
    Strings listed_;
    Strings exclude_;
    Strings references_;
};

/// That config and those that it refers to, however indirectly.
std::vector<TsConfig> with_references(const TsConfig& first, const ProjectFiles& files) {
    std::vector<TsConfig> configs{first};
    for (std::size_t at = 0; at < configs.size(); ++at) {
        for (const auto& file : Strings(configs[at].references())) {
            if (configs.size() < most_configs &&
                std::ranges::count(configs, file, &TsConfig::file) == 0) {
                configs.emplace_back(file, files);
            }
        }
    }
    return configs;
}

/// An incremental build leaves most outputs as they are, so each source is compared with its own.
/// One that has none, being new or bundled, is compared with the script.
void compare_times(const TsConfig& config, const std::string& script, const ProjectFiles& files,
                   Compilation& compilation) {
    for (const auto& source : config.sources()) {
        const auto outputs = config.outputs_of(source);
        const auto own =
            std::ranges::find_if(outputs, [&](const auto& file) { return files.is_file(file); });
        const auto& output = own == outputs.end() ? script : *own;
        const bool is_test = contains(path::name(source), ".test.") ||
                             contains(path::name(source), ".spec.") ||
                             contains(path::name(source), ".config.");
        const bool is_its_own = own != outputs.end() || path::is_within(script, config.output());
        if (!is_test && is_its_own &&
            files.disk().modified(source) > files.disk().modified(output)) {
            compilation.newer_source = source;
            compilation.older_output = output;
            return;
        }
    }
}

Compilation describe(const TsConfig& own, const std::string& script, const ProjectFiles& files) {
    Compilation compilation{.config = own.file(), .has_references = !own.references().empty()};
    for (const auto& config : with_references(own, files)) {
        for (const auto& folder : config.source_folders()) {
            if (!includes(compilation.sources, folder)) {
                compilation.sources.push_back(folder);
                compilation.outputs.push_back(config.output().empty() ? folder : config.output());
            }
        }
        if (compilation.newer_source.empty()) {
            compare_times(config, script, files, compilation);
        }
    }
    return compilation;
}

}  // namespace

std::optional<Compilation> find_compilation(const std::string& script, const ProjectFiles& files) {
    if (language_of(script) != &languages::javascript) {
        return std::nullopt;
    }
    for (auto folder = path::parent(script); !files.is_shared(folder);
         folder = path::parent(folder)) {
        for (const auto* name : {"tsconfig.build.json", "tsconfig.json"}) {
            const auto file = path::join(folder, name);
            for (auto& config : files.is_file(file) ? with_references({file, files}, files)
                                                    : std::vector<TsConfig>{}) {
                // One that only lists others has no sources of its own.
                if ((!config.output().empty() || config.references().empty()) &&
                    config.claims(script)) {
                    return describe(config, script, files);
                }
            }
        }
    }
    return std::nullopt;
}

}  // namespace mcpvisor::command
