#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/command/hand_over.hpp"
#include "mcpvisor/command/npx_folder.hpp"
#include "mcpvisor/command/tool.hpp"
#include "npm.hpp"
#include "npm_project.hpp"
#include "package_launchers.hpp"

namespace mcpvisor::command {
namespace {

/// npm sets these for what it runs, and reads them too.
constexpr WordList npms_variables{"npm_* NPM_CONFIG_* HOME EDITOR COLOR NODE NODE_OPTIONS"};
/// It only reads these.
constexpr WordList npms_inputs{"VISUAL PREFIX NODE_ENV CI NO_COLOR FORCE_COLOR"};
constexpr WordList package_flags{"-p --package"};
constexpr const char* script_variable = "npm_lifecycle_script";
constexpr std::string_view bin_folder = "node_modules/.bin";
constexpr std::size_t largest_lock_file = 16 * mib;

/// Without the `=` or `v` that npm allows; empty for a range or a tag.
std::string exact_version(std::string_view range) {
    range.remove_prefix(std::min(range.find_first_not_of("=v"), range.size()));
    const auto numbers = split(range.substr(0, range.find_first_of("-+")), ".");
    const bool is_exact = numbers.size() == 3 && is_made_of(range, ".-+") &&
                          std::ranges::all_of(numbers, [](auto text) {
                              return parse_integer<std::uint64_t>(text).has_value();
                          });
    return is_exact ? std::string(range.substr(0, range.find('+'))) : "";
}

/// As opposed to a path, an archive, a repository or an alias.
bool is_in_registry(std::string_view name, std::string_view spec) {
    const auto steps = path::steps(name);
    const auto range = spec.substr(name.size());
    return steps.size() == (name.starts_with('@') ? 2 : 1) && !path::is_absolute(name) &&
           std::ranges::all_of(steps, [](auto step) { return is_made_of(step, "@._-"); }) &&
           !name.starts_with('.') && !range.starts_with("@.") &&
           is_made_of(range, "@._-+^~<>=*| ") &&
           !WordList{".tgz .gz .tar"}.has(path::extension(spec));
}

class Npx final : public PackageLaunch {
public:
    Npx(Command command, NpmInstallation installation, NpmProject project)
        : PackageLaunch(std::move(command)),
          options_(read_options(command_.words, find_tool("npx")->syntax, {})),
          installation_(std::move(installation)),
          project_(std::move(project)),
          spec_(names_program() ? options_.value(package_flags) : options_.operand()) {
        name_ = spec_.substr(0, spec_.find('@', 1));
        pin_ = exact_version(spec_.substr(std::min(name_.size() + 1, spec_.size())));
        add_to_key(fmt::format("{} {}", spec_, join(spelt_anew(options_), " ")));
        add_to_key(names_program() ? options_.operand() : "");
        add_program_to_key(installation_.node);
        add_to_key(installation_.npm);
        add_to_key(command_.files.read(path::join(installation_.npm, "package.json"), mib));
        add_to_key(npms_variables);
        add_to_key(npms_inputs);
        for (const auto& file :
             npmrc_files(command_, installation_).value_or(std::set<std::string>{})) {
            add_npmrc(file);
        }
    }

    bool is_plain() const {
        const auto packages = std::ranges::count_if(
            options_.flags, [](const auto& flag) { return package_flags.has(flag.name); });
        // With --prefer-online, the user wants the registry asked each time.
        return is_in_registry(name_, spec_) && packages <= 1 &&
               !options_.has({"--prefer-online --bun"}) &&
               (!names_program() || is_made_of(options_.operand(), "._-")) && !has_own_copy();
    }

    bool hands_over() const override { return true; }

    std::optional<Installed> recognise(const Environment& seen) const override {
        // It is still npm, which has found some reason not to make way.
        if (variable(seen, "npm_lifecycle_event") != "npx" ||
            seen.contains(HandOver::shell_variable)) {
            return std::nullopt;
        }
        auto installed = read_installed(seen);
        const auto same = installed ? direct(*installed) : std::nullopt;
        const auto is_given_alike = [&](const auto& one) {
            const auto& [name, value] = one;
            const bool is_npms = npms_variables.has(name) || WordList{"PATH INIT_CWD"}.has(name);
            // A shell passes on only what it could name.
            return !is_npms || !is_made_of(name, "_") ||
                   (variable(seen, name) == value && variable(same->environment, name) == value);
        };
        return same && std::ranges::all_of(seen, is_given_alike) &&
                       std::ranges::all_of(same->environment, is_given_alike)
                   ? installed
                   : std::nullopt;
    }

    bool uses_cache(const Environment& settings) const override {
        const auto global = variable(settings, "npm_config_global_prefix");
        return !exists(path::join(global, "lib/node_modules"), name_) &&
               (names_program() || !exists(path::join(global, "bin"), spec_));
    }

    bool is_intact(const Release& release) const override {
        const auto program = program_in(release.folder);
        return release.stamp == stamp_of(release.folder) && !program.empty() &&
               command_.files.disk().is_executable(
                   path::join(path::join(release.folder, bin_folder), program));
    }

    std::optional<Command> direct(const Installed& installed) const override {
        const auto& [release, settings] = installed;
        if (!is_intact(release) || !uses_cache(settings)) {
            return std::nullopt;
        }
        const auto program = program_in(release.folder);
        // Node raises that limit, for what it starts too.
        auto command = by_shell(R"sh(ulimit -Sn "$(ulimit -Hn)")sh", program, options_.arguments());
        auto& environment = command.environment;
        for (const auto* variables : {&settings, &project_.variables}) {
            for (const auto& stored : *variables) {
                const auto& [name, value] = as_given(stored);
                environment[name] = value;
            }
        }
        const auto quote = variable(settings, script_variable);
        environment[script_variable] = fmt::format("{0}{1}{0}", quote, program);
        auto folders = project_.bin_folders;
        folders.insert(folders.begin(), path::join(release.folder, bin_folder));
        folders.emplace_back(variable(settings, "PATH"));
        folders.emplace_back(variable(command_.environment, "PATH"));
        environment["PATH"] = path::join_list(folders);
        return command;
    }

    bool blames_install(std::string_view last_words) const override {
        // The shell complains if the program's link is missing.
        return !half_installed_folder(last_words).empty() || last_words.starts_with("sh: ");
    }

    std::string lock_of(const Release& release) const override { return release.folder; }

    /// `npm pack` chooses as npx does, by `engines` and `before` too, which `npm view` doesn't.
    std::optional<Command> ask() const override {
        Strings words{installation_.node, path::join(installation_.npm, "bin/npm-cli.js"), "pack"};
        std::ranges::move(spelt_anew(options_, {"-p --package -q --quiet -s --silent --loglevel"}),
                          std::back_inserter(words));
        words.insert(words.end(), {"--dry-run", "--no-json", "--loglevel=http", spec_});
        return afresh(command_.then(words));
    }

    std::string answer_in(std::string_view output, std::string_view errors) const override {
        // npm then goes by its cache, and may yet succeed.
        constexpr std::string_view failure = " failed with ";
        if (const auto at = errors.find(failure); at != std::string_view::npos) {
            const auto rest = errors.substr(at + failure.size());
            throw Error(fmt::format("the registry is down ({})", rest.substr(0, rest.find('\n'))));
        }
        // It prints NAME-VERSION.tgz, with a scope's "@" dropped.
        const auto archive = path::stem(trim(output));
        const auto before = name_.size() + (name_.starts_with('@') ? 0 : 1);
        return exact_version(archive.substr(std::min(before, archive.size())));
    }

    /// npx has a folder for each spelling of a spec, and passes over what follows the "+".
    Command fetch(const Fetch& wanted) const override {
        auto words = spelt_anew(options_, package_flags);
        words.insert(words.begin(), command_.words.front());
        words.insert(words.end(), {fmt::format("--package={}@{}+mcpvisor.{}.{}", name_,
                                               wanted.version, to_string(key()), wanted.serial),
                                   "--", "env", "-0"});
        return afresh(command_.then(words));
    }

    std::optional<Installed> fetched(std::string_view output) const override {
        auto seen = variables_in(output);
        for (const auto& [name, value] : fresh_answers()) {
            seen.erase(name);
        }
        if (seen.erase("npm_config_package") > 0 && names_program()) {
            seen["npm_config_package"] = spec_;
        }
        auto installed = read_installed(seen);
        if (installed) {
            installed->release.is_own = true;
        }
        return installed;
    }

private:
    using Variable = std::pair<std::string, std::string>;

    bool names_program() const { return options_.has(package_flags); }

    bool exists(std::string_view folder, std::string_view name) const {
        return command_.files.disk().kind(path::join(folder, name)) != Disk::Kind::missing;
    }

    bool has_own_copy() const {
        const auto& variables = project_.variables;
        const auto is_in = [&](const std::string& folder) { return exists(folder, spec_); };
        return exists(path::join(project_.prefix, "node_modules"), name_) ||
               variable(variables, "npm_package_name") == name_ ||
               variables.contains("npm_package_bin_" + spec_) ||
               std::ranges::any_of(project_.bin_folders, is_in);
    }

    void add_npmrc(const std::string& file) {
        const auto text = command_.files.read(file, largest_manifest);
        if (text.empty()) {
            return;
        }
        add_to_key(file);
        add_to_key(text);
        for (const auto line : split(text, "\r\n")) {
            const auto sign = std::min(line.find('='), line.size() - 1);
            auto name = "npm_config_" + lowercase(trim(line.substr(0, sign)));
            std::ranges::replace(name, '-', '_');
            npmrc_lines_.emplace_back(std::move(name), value_of(trim(line.substr(sign + 1))));
        }
        for (auto at = text.find("${"); at != std::string::npos; at = text.find("${", at + 2)) {
            const auto name = std::string_view(text).substr(at + 2);
            add_to_key(variable(command_.environment, name.substr(0, name.find_first_of("?}"))));
        }
    }

    /// As npm reads the usual forms.
    std::string value_of(std::string_view text) const {
        const bool is_quoted = text.size() > 1 && text.front() == text.back() &&
                               (text.front() == '"' || text.front() == '\'');
        text = is_quoted ? text.substr(1, text.size() - 2)
                         : trim(text.substr(0, text.find_first_of(";#")));
        const bool is_variable = text.starts_with("${") && text.ends_with('}');
        return std::string(
            is_variable ? variable(command_.environment, text.substr(2, text.size() - 3)) : text);
    }

    /// What npm passes on from an .npmrc may be a secret, so only its line's number is kept.
    /// Nothing if npm has made something else of that line than a switch or a path.
    std::optional<Variable> as_stored(const Variable& given) const {
        if (const auto line = std::ranges::find(npmrc_lines_, given); line != npmrc_lines_.end()) {
            return Variable(std::to_string(line - npmrc_lines_.begin()), "");
        }
        const auto& [name, value] = given;
        const bool is_plain = value.empty() || value == "true" || path::is_absolute(value) ||
                              std::ranges::count(npmrc_lines_, name, &Variable::first) == 0 ||
                              std::ranges::count(options_.flags, value, &Options::Flag::value) > 0;
        return is_plain ? std::optional(given) : std::nullopt;
    }

    Variable as_given(const Variable& stored) const {
        const auto line = parse_integer<std::size_t>(stored.first).value_or(npmrc_lines_.size());
        return line < npmrc_lines_.size() ? npmrc_lines_[line] : stored;
    }

    /// Otherwise npm may go by an old list of releases, and tries a registry for over a minute.
    static Environment fresh_answers() {
        return {{"npm_config_prefer_online", "true"}, {"npm_config_fetch_retries", "0"}};
    }

    static Command afresh(Command command) {
        for (const auto& [name, value] : fresh_answers()) {
            command.environment[name] = value;
        }
        return command;
    }

    document::Document manifest_in(const std::string& folder) const {
        return read_manifest(path::join(path::join(folder, "node_modules"), name_), "package.json",
                             command_.files);
    }

    Digest stamp_of(const std::string& folder) const {
        const auto lock = command_.files.read(path::join(folder, npm_lock_file), largest_lock_file);
        return lock.empty() ? Digest{} : digest_of(lock);
    }

    /// As npx chooses it. Empty if it would find none.
    std::string program_in(const std::string& folder) const {
        if (names_program()) {
            return options_.operand();
        }
        const auto manifest = manifest_in(folder);
        const document::Field package(manifest);
        const auto commands = commands_of(package).value_or(Environment{});
        const auto is_alias = [&](const auto& one) {
            return one.second == commands.begin()->second;
        };
        if (commands.size() > 1 && std::ranges::all_of(commands, is_alias)) {
            return std::string(path::name(package["bin"].children().front().name()));
        }
        const std::string own(path::name(name_));
        if (commands.size() == 1 || commands.contains(own)) {
            return commands.contains(own) ? own : commands.begin()->first;
        }
        return {};
    }

    std::optional<Installed> read_installed(const Environment& seen) const {
        const auto folders = path::split_list(variable(seen, "PATH"));
        const auto own_folder = project_.bin_folders.size() + 1;
        if (folders.size() <= own_folder || !seen.contains(script_variable)) {
            return std::nullopt;
        }
        const std::string folder(path::parent(path::parent(folders.front())));
        const auto manifest = manifest_in(folder);
        Installed installed{{exact_version(document::Field(manifest)["version"].raw_text()), folder,
                             stamp_of(folder)},
                            {{"PATH", std::string(folders[own_folder])}}};
        for (const auto& [name, value] : seen) {
            const auto given = command_.environment.find(name);
            if (npms_variables.has(name) && !project_.variables.contains(name) &&
                !name.starts_with("npm_package_") &&
                (given == command_.environment.end() || given->second != value)) {
                const auto stored = as_stored({name, value});
                if (!stored) {
                    return std::nullopt;
                }
                installed.settings.insert(*stored);
            }
        }
        // Of the program's name, only how npm quotes it holds for the next release.
        const auto script = variable(seen, script_variable);
        installed.settings[script_variable] =
            script.substr(0, std::min<std::size_t>(script.find_first_not_of(R"('")"), 1));
        const auto& release = installed.release;
        const bool is_sound = is_npx_folder(folder) && !release.version.empty() &&
                              release.stamp != Digest{} && is_intact(release);
        return is_sound ? std::optional(std::move(installed)) : std::nullopt;
    }

    Options options_;
    NpmInstallation installation_;
    NpmProject project_;
    std::string spec_;
    std::vector<Variable> npmrc_lines_;  ///< as npm would name them
};

}  // namespace

std::unique_ptr<PackageLaunch> read_npx(const Command& command) {
    const auto plan = plan_hand_over(command);
    auto installation = plan && plan->shell.empty() ? find_npm(command) : std::nullopt;
    auto project = installation ? NpmProject::around(command.cwd, command.files) : std::nullopt;
    if (!installation || !project) {
        return nullptr;
    }
    auto npx = std::make_unique<Npx>(command, std::move(*installation), std::move(*project));
    return npx->is_plain() ? std::move(npx) : nullptr;
}

}  // namespace mcpvisor::command
