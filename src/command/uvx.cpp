#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/command/tool.hpp"
#include "package_launchers.hpp"

namespace mcpvisor::command {
namespace {

/// Those that name no file of the user's, and leave the choice of a release to the cache.
constexpr WordList plain_flags{
    "tool run -q --quiet --from -w --with -p --python -i --index --index-url --extra-index-url "
    "--default-index --prerelease --resolution --exclude-newer --isolated --offline --native-tls "
    "--no-progress --no-config --managed-python --python-preference --compile-bytecode --color "
    "--link-mode"};
/// The same, for its variables.
constexpr WordList plain_variables{
    "UV_INDEX* UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_KEYRING_PROVIDER UV_INSECURE_HOST UV_HTTP_* "
    "UV_NATIVE_TLS UV_SYSTEM_CERTS UV_OFFLINE UV_CACHE_DIR UV_TOOL_* UV_PYTHON* UV_MANAGED_PYTHON "
    "UV_PRERELEASE UV_RESOLUTION UV_EXCLUDE_NEWER UV_ISOLATED UV_LINK_MODE UV_COMPILE_BYTECODE "
    "UV_CONCURRENT_* UV_NO_PROGRESS UV_NO_CONFIG UV_CONFIG_FILE UV_RUN_RECURSION_DEPTH "
    "UV_PROJECT_ENVIRONMENT UV_SYSTEM_PYTHON UV_PUBLISH_* UV_INSTALL* UV_NO_MODIFY_PATH"};
constexpr WordList requirement_flags{"--from -w --with"};
constexpr std::string_view name_ends = "[@=<>~!, ";

/// As a wheel's folders spell it.
std::string as_in_wheel(std::string_view name) {
    auto text = lowercase(name);
    std::ranges::replace_if(text, [](char c) { return c == '-' || c == '.'; }, '_');
    return text;
}

/// As opposed to a path, an archive, a URL or Python itself.
bool is_in_index(std::string_view requirement) {
    const auto name = requirement.substr(0, requirement.find_first_of(name_ends));
    return !name.empty() && !name.starts_with('.') && !contains(requirement, "@.") &&
           is_made_of(requirement, "._-+*[]@=<>~!, ") &&
           !WordList{".whl .zip .gz .py"}.has(path::extension(requirement)) &&
           !WordList{"python python2* python3* pypy* cpython* graalpy*"}.has(name);
}

class Uvx final : public PackageLaunch {
public:
    Uvx(Command command, const std::string& uv)
        : PackageLaunch(std::move(command)),
          options_(read_invocation(command_.words).value_or(Invocation{}).options),
          spec_(options_.has({"--from"}) ? options_.value({"--from"}) : options_.operand()) {
        name_ = spec_.substr(0, spec_.find_first_of(name_ends));
        const auto range = std::string_view(spec_).substr(with_extras().size());
        const auto version = range.substr(std::min(range.find_first_not_of("@="), range.size()));
        if (version.size() < range.size() && version != "latest" && is_made_of(version, ".+!")) {
            pin_ = version;
        }
        add_to_key(fmt::format("{} {}", spec_, join(spelt_anew(options_), " ")));
        add_program_to_key(uv);
        add_program_to_key(command_.real_program("python3"));
        add_to_key(WordList{"UV UV_* HOME XDG_CACHE_HOME XDG_CONFIG_* XDG_DATA_HOME"});
        const auto own = path::join(folder_of("XDG_CONFIG_HOME", ".config"), "uv");
        for (const auto& file : {path::join(own, "uv.toml"), path::join(own, ".python-version"),
                                 std::string(variable(command_.environment, "UV_CONFIG_FILE")),
                                 path::join(path::top, "etc/xdg/uv/uv.toml"),
                                 path::join(path::top, "etc/uv/uv.toml")}) {
            settings_files_ += file.empty() ? "" : command_.files.read(command_.locate(file), mib);
        }
        add_to_key(settings_files_);
    }

    bool is_plain() const {
        const auto is_plain_flag = [](const Options::Flag& flag) {
            return plain_flags.has(flag.name) &&
                   (requirement_flags.has(flag.name) ? is_in_index(flag.value)
                                                     : !flag.value.starts_with('.'));
        };
        const auto is_plain_variable = [](const auto& one) {
            return !one.first.starts_with("UV_") ||
                   (plain_variables.has(one.first) && !one.second.starts_with('.'));
        };
        return !options_.doubtful && std::ranges::all_of(options_.flags, is_plain_flag) &&
               is_in_index(spec_) && !program().empty() && is_made_of(program(), "._-") &&
               std::ranges::all_of(command_.environment, is_plain_variable) &&
               !contains(settings_files_, "no-cache") && !is_installed_tool();
    }

    bool hands_over() const override { return false; }
    std::optional<Installed> recognise(const Environment& /*seen*/) const override { return {}; }
    bool uses_cache(const Environment& /*settings*/) const override { return true; }

    bool is_intact(const Release& release) const override {
        const auto runs = [&](const std::string& name) {
            return command_.files.disk().is_executable(path::join(bin_of(release), name));
        };
        return runs(program()) && runs("python") &&
               release.stamp == digest_of(join(distributions_in(release.folder), " "));
    }

    std::optional<Command> direct(const Installed& installed) const override {
        if (!is_intact(installed.release)) {
            return std::nullopt;
        }
        // uv raises that limit so far.
        auto command = by_shell(R"sh(ulimit -Sn 1048576 || ulimit -Sn "$(ulimit -Hn)")sh",
                                program(), options_.arguments());
        for (const auto& [name, value] : installed.settings) {
            command.environment[name] = value;
        }
        command.environment["PATH"] = search_path_of(installed.release);
        return command;
    }

    /// `uv cache clean` and `prune` wait for it.
    std::string lock_of(const Release& release) const override {
        return path::resolve(release.folder, "../../.lock");
    }

    /// uv has a folder for each set of releases, and never changes one.
    Command fetch(const Fetch& wanted) const override {
        auto words = spelt_anew(options_, {"--from"});
        words.insert(words.begin(), command_.words.front());
        if (wanted.refreshes && !options_.has({"--offline"}) &&
            !command_.environment.contains("UV_OFFLINE")) {
            words.push_back("--refresh-package=" + name_);
        }
        const bool is_as_written = wanted.version.empty() || !pin_.empty();
        const auto spec = is_as_written ? spec_ : with_extras() + "==" + wanted.version;
        words.insert(words.end(), {"--from=" + spec, "env", "-0"});
        return command_.then(words);
    }

    std::optional<Installed> fetched(std::string_view output) const override {
        const auto seen = variables_in(output);
        const auto folders = path::split_list(variable(seen, "PATH"));
        Installed installed{
            {.folder = std::string(folders.empty() ? "" : path::parent(folders[0]))}, {}};
        Release& release = installed.release;
        const auto distributions = distributions_in(release.folder);
        release.stamp = digest_of(join(distributions, " "));
        for (const std::string_view one : distributions) {
            if (as_in_wheel(one.substr(0, one.find('-'))) == as_in_wheel(name_)) {
                release.version = one.substr(one.find('-') + 1);
            }
        }
        if (seen.contains("UV")) {
            installed.settings["UV"] = variable(seen, "UV");
        }
        // Anything else that it sets may be a secret, or hold only here.
        const auto is_expected = [&](const auto& one) {
            return WordList{"UV PATH MCPVISOR_*"}.has(one.first) ||
                   variable(command_.environment, one.first) == one.second;
        };
        const bool is_sound = path::name(path::parent(release.folder)).starts_with("archive-v") &&
                              !release.version.empty() && is_intact(release) &&
                              variable(seen, "PATH") == search_path_of(release) &&
                              std::ranges::all_of(seen, is_expected);
        return is_sound ? std::optional(std::move(installed)) : std::nullopt;
    }

private:
    std::string program() const { return options_.has({"--from"}) ? options_.operand() : name_; }
    std::string with_extras() const {
        return spec_.substr(0, contains(spec_, "]") ? spec_.find(']') + 1 : name_.size());
    }
    static std::string bin_of(const Release& release) { return path::join(release.folder, "bin"); }

    std::string search_path_of(const Release& release) const {
        return path::join_list({bin_of(release), std::string(search_path(command_.environment))});
    }

    std::string folder_of(std::string_view name, std::string_view usual) const {
        const auto given = variable(command_.environment, name);
        return path::is_absolute(given) ? std::string(given)
                                        : path::join(variable(command_.environment, "HOME"), usual);
    }

    /// uvx prefers what `uv tool install` has installed.
    bool is_installed_tool() const {
        const auto given = variable(command_.environment, "UV_TOOL_DIR");
        const auto place = given.empty()
                               ? path::join(folder_of("XDG_DATA_HOME", ".local/share"), "uv/tools")
                               : command_.locate(given);
        return std::ranges::any_of(command_.files.disk().list(place), [&](const auto& tool) {
            return as_in_wheel(tool) == as_in_wheel(name_);
        });
    }

    /// Each as NAME-VERSION, in order.
    Strings distributions_in(const std::string& folder) const {
        const Disk& disk = command_.files.disk();
        const auto lib = path::join(folder, "lib");
        Strings all;
        for (const auto& python : disk.list(lib)) {
            for (const auto& name :
                 disk.list(path::join(path::join(lib, python), "site-packages"))) {
                if (name.ends_with(".dist-info")) {
                    all.emplace_back(path::stem(name));
                }
            }
        }
        std::ranges::sort(all);
        return all;
    }

    Options options_;
    std::string spec_;
    std::string settings_files_;
};

}  // namespace

std::unique_ptr<PackageLaunch> read_uvx(const Command& command) {
    // A shim of either name may confine what it starts, or choose its release by the folder.
    const auto name = path::name(command.words.front());
    const auto program = command.real_program(command.words.front());
    const auto uv = path::join(path::parent(program), "uv");
    const auto invocation = read_invocation(command.words);
    if (path::name(program) != name || command.files.read(program, 2) == "#!" ||
        !command.files.is_file(uv) || !invocation ||
        (name == "uv" && !invocation->options.has({"tool"}))) {
        return nullptr;
    }
    auto uvx = std::make_unique<Uvx>(command, uv);
    return uvx->is_plain() ? std::move(uvx) : nullptr;
}

}  // namespace mcpvisor::command
