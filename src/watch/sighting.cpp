#include "mcpvisor/watch/sighting.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "layout.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::watch {
namespace {

using Builds = Sighting::Builds;

bool is_compiled_at_launch(const Target& code) {
    return code.language == &languages::go || code.language == &languages::rust;
}

class Looker {
public:
    Looker(const command::Command& launch, const Look& look)
        : launch_(launch), files_(launch.files), look_(look) {
        each_target(follow(launch), [&](const Target& one) { written_.push_back(one); });
    }

    Sighting run(const Sighting& before) && {
        for (const auto& process : look_.tree) {
            if (is_servers_child(process)) {
                servers_.insert_or_assign(process.pid, std::nullopt);
            } else {
                take_package_script(process);
                take(process);
            }
        }
        const auto is_script = [](const Target& code) {
            return code.language == &languages::shell;
        };
        if (std::ranges::all_of(seen_.code, is_script) && (!look_.has_answered || is_hidden_)) {
            const auto is_there = [&](const Target& code) { return exists(code); };
            const auto warnings = seen_.warnings;
            seen_ = before;
            seen_.warnings = warnings;
            seen_.is_blind = std::ranges::all_of(before.code, is_script) ||
                             !std::ranges::all_of(before.code, is_there);
            return std::move(seen_);
        }
        judge_builds(before);
        return std::move(seen_);
    }

private:
    bool exists(const Target& code) const {
        return code.entry.empty() ? !code.root.empty() && files_.is_folder(code.root)
                                  : files_.is_file(code.entry);
    }

    /// An installed server may run the user's own program, as a job or a dev server. A launcher
    /// passes its stdin on.
    bool is_servers_child(const ProcessView& process) const {
        const auto parent = servers_.find(process.parent);
        return parent != servers_.end() && parent->second != process.input;
    }

    /// A script that has replaced itself with the server still shows in npm's variable.
    void take_package_script(ProcessView process) {
        constexpr std::string_view name = "npm_lifecycle_script";
        const std::string line(variable(process.environment, name));
        if (!line.empty() && line != variable(launch_.environment, name) &&
            scripts_.insert(line).second) {
            process.words = {"sh", "-c", line};
            process.cwd = path::parent(variable(process.environment, "npm_package_json"));
            process.pid = 0;
            take(process);
        }
    }

    /// It may have changed its folder since it was given its script.
    void take(const ProcessView& process) {
        auto command = launch_.then(process.words);
        command.environment = process.environment;
        bool is_found = false;
        bool is_launcher = false;
        bool is_lost = false;
        for (const auto& folder :
             {process.cwd, std::string(variable(process.environment, "PWD")), launch_.cwd}) {
            if (is_found || !path::is_absolute(folder)) {
                continue;
            }
            command.cwd = folder;
            const auto outer = follow(command);
            each_target(outer, [&](const Target& target) {
                const bool is_there = !target.is_task && exists(target);
                is_found |= is_there;
                if (is_there && is_own(target, files_)) {
                    is_launcher = true;
                    is_lost |= !add_code(target, process);
                }
                is_launcher |= !target.inner.empty() || !target.warnings.empty();
                std::ranges::copy(target.warnings, std::back_inserter(seen_.warnings));
                for (const auto& file : target.side_files) {
                    if (files_.is_file(file)) {
                        add(seen_.side_files, file);
                    }
                }
            });
            const auto* tool = command::find_tool(process.words.front());
            is_hidden_ =
                is_lost || (!is_found && outer.package.empty() &&
                            (!outer.runnable || (tool != nullptr && tool->language != nullptr)));
            is_launcher |= tool != nullptr &&
                           (tool->language == nullptr || tool->language == &languages::shell);
        }
        if (!is_launcher && process.pid != 0) {
            servers_.emplace(process.pid, process.input);
        }
    }

    /// A launch may make a file for one run: a toolchain's binary, or a script in /tmp.
    bool is_made_for_launch(const Target& code, const ProcessView& process) const {
        if (code.language == nullptr) {
            const auto has_toolchain = [](const auto& list) {
                return std::ranges::any_of(list, is_compiled_at_launch);
            };
            const bool is_built_elsewhere = time_of(code.entry, files_) >= look_.launched &&
                                            layout_of(code, files_).sources.empty();
            if (has_toolchain(written_) || has_toolchain(seen_.code) || is_built_elsewhere) {
                return true;
            }
        }
        const auto scratch = variable(process.environment, "TMPDIR");
        const auto is_near = [&](const std::string& folder) {
            return !files_.is_shared(folder) && path::is_within(code.entry, folder);
        };
        return path::is_within(code.entry, scratch.empty() ? usual_scratch : scratch) &&
               time_of(code.entry, files_) >= look_.launched && !is_near(launch_.cwd) &&
               std::ranges::none_of(written_, is_near, &Target::root);
    }

    bool add_code(Target code, const ProcessView& process) {
        if (is_made_for_launch(code, process)) {
            return false;
        }
        const auto is_same = [&](const Target& other) {
            return other.entry == code.entry && other.root == code.root;
        };
        code.is_wrapped = std::ranges::none_of(
            written_, [&](const Target& one) { return is_same(one) && !one.is_wrapped; });
        code.inner.clear();
        code.warnings.clear();
        std::erase_if(seen_.code, is_same);
        if (code.is_wrapped && !code.entry.empty()) {
            if (auto layout = layout_of(code, files_); !layout.sources.empty()) {
                built_ = std::move(layout);
                forked_ = process.forked;
            }
        }
        seen_.code.push_back(std::move(code));
        return true;
    }

    void judge_builds(const Sighting& before) {
        seen_.launched = look_.launched;
        seen_.builds = built_ ? before.builds : Builds::unknown;
        if (!built_ || (before.builds == Builds::unknown && !look_.may_have_written)) {
            return;
        }
        const auto output = newest_file(built_->code, files_).time;
        const auto source = newest_file(built_->sources, files_).time;
        seen_.wrote_output = output >= look_.launched;
        if (!seen_.wrote_output) {
            seen_.builds = source > output ? Builds::unknown : before.builds;
        } else if (before.builds == Builds::surely ||
                   (before.wrote_output && source < before.launched)) {
            seen_.builds = Builds::surely;
        } else {
            seen_.builds = output < forked_ ? Builds::probably : Builds::unknown;
        }
    }

    static constexpr std::string_view usual_scratch = "/tmp";

    const command::Command& launch_;
    const ProjectFiles& files_;
    const Look& look_;
    std::vector<Target> written_;  ///< what the command itself tells
    Sighting seen_;
    /// Processes that may be an installed server, each with its stdin; none for their children.
    std::map<Pid, std::optional<std::uint64_t>> servers_;
    std::set<std::string> scripts_;
    std::optional<Layout> built_;  ///< of code that the launch may have compiled
    WallTime forked_{};
    bool is_hidden_ = false;  ///< what the last process runs
};

}  // namespace

Sighting sight(const command::Command& launch, const Look& look, const Sighting& before) {
    return Looker(launch, look).run(before);
}

std::string Sighting::serialize(const std::string& cwd) const {
    const auto from_cwd = [&](Strings paths) {
        for (auto& place : paths) {
            place = std::string(path::relative(place, cwd));
        }
        return paths;
    };
    json::Value text{{"code", json::Value::array()},
                     {"sideFiles", from_cwd(side_files)},
                     {"blind", is_blind},
                     {"builds", static_cast<int>(builds)}};
    for (const auto& one : code) {
        const auto endings = one.language != nullptr ? one.language->extensions.words : "";
        text["code"].push_back({{"entry", path::relative(one.entry, cwd)},
                                {"root", path::relative(one.root, cwd)},
                                {"language", endings.substr(0, endings.find(' '))},
                                {"wrapped", one.is_wrapped},
                                {"loadPath", from_cwd(one.load_path)}});
    }
    return json::write_bytes(text);
}

Sighting Sighting::parse(std::string_view text, const command::Command& launch) {
    const auto place = [&](std::string_view value) {
        const auto name = json::unquote(value);
        return name.empty() ? "" : path::resolve(launch.cwd, name);
    };
    const auto places = [&](std::string_view list) {
        Strings paths;
        std::ranges::transform(json::elements(list), std::back_inserter(paths), place);
        return paths;
    };
    const auto builds = parse_integer<std::uint8_t>(json::member(text, "builds")).value_or(0);
    Sighting sighting{.side_files = places(json::member(text, "sideFiles")),
                      .is_blind = json::member(text, "blind") == "true",
                      .builds = std::min(static_cast<Builds>(builds), Builds::surely)};
    for (const auto item : json::elements(json::member(text, "code"))) {
        Target code{
            .entry = place(json::member(item, "entry")),
            .root = place(json::member(item, "root")),
            .language = command::language_of("a" + json::unquote(json::member(item, "language"))),
            .is_wrapped = json::member(item, "wrapped") == "true",
            .load_path = places(json::member(item, "loadPath"))};
        if (launch.files.is_folder(code.root) &&
            (code.entry.empty() || launch.files.is_file(code.entry))) {
            sighting.code.push_back(std::move(code));
        }
    }
    return sighting;
}

bool is_watching_compiler(const Strings& words, std::string_view cwd, std::string_view project) {
    const auto watches = [](const std::string& word) {
        return command::WordList{"--watch --watch=* -w watch"}.has(word);
    };
    const auto is_other_watcher = [](const std::string& word) {
        return command::WordList{"mcpvisor* test --test vitest* jest*"}.has(path::name(word));
    };
    const auto names_project = [&](const std::string& word) {
        return path::is_within(word, project);
    };
    return std::ranges::any_of(words, watches) && std::ranges::none_of(words, is_other_watcher) &&
           (path::is_within(cwd, project) || std::ranges::any_of(words, names_project) ||
            (path::is_within(project, cwd) && !path::is_root(cwd)));
}

}  // namespace mcpvisor::watch
