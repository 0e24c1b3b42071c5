#include "mcpvisor/app/program_trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/arguments.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::app {
namespace {

constexpr Duration longest_trial = 5s;

platform::Captured try_program(const std::string& file, Strings arguments,
                               const Environment& environment) {
    arguments.insert(arguments.begin(), file);
    return platform::run_and_capture(
        {.program = file, .argv = std::move(arguments), .cwd = {}, .environment = environment},
        {.deadline = std::chrono::steady_clock::now() + longest_trial, .with_errors = true});
}

/// Reads on from the program's name.
std::string describe_failure(const platform::Captured& outcome) {
    if (outcome.error) {
        return "can't be run: " + outcome.error.message();
    }
    if (outcome.was_cut_off()) {
        return "doesn't answer within " + format_duration(longest_trial);
    }
    const auto lines = split(outcome.output, "\n");
    return lines.empty() ? "ends without a word"
                         : "fails: " + shorten(printable(lines.front()), 200);
}

/// Whether it is where `mcpvisor install` puts one.
bool is_installed_copy(const std::string& file) {
    return path::ends_with(file, "mcpvisor/bin/mcpvisor");
}

std::optional<ProgramFault> judge(const std::string& file, const platform::Captured& outcome) {
    if (outcome.succeeded()) {
        return std::nullopt;
    }
    const auto name = printable(file);
    if (const auto at = outcome.output.find(config::no_such_option); at != std::string::npos) {
        const auto words = split(
            std::string_view(outcome.output).substr(at + config::no_such_option.size()), " ;\n");
        return ProgramFault{{fmt::format("{} is too old to know {}", name,
                                         printable(words.empty() ? "an option" : words.front())),
                             is_installed_copy(file) ? "update that copy with: mcpvisor install"
                                                     : "update that mcpvisor, or remove it"}};
    }
    return ProgramFault{{fmt::format("{} {}", name, describe_failure(outcome)),
                         outcome.error == std::errc::permission_denied
                             ? "make it executable, on a file system that is not mounted noexec"
                             : "install that mcpvisor anew, or remove it"}};
}

}  // namespace

Invocation::Invocation(std::string its_program, const Strings& words,
                       const config::Definition& definition)
    : program(std::move(its_program)),
      cwd(definition.cwd),
      search_path(mcpvisor::search_path(definition.environment())) {
    auto tried = words;
    // Entries that differ only in their names need one trial.
    if (const auto prefix = config::read_prefix(words)) {
        for (const auto& use : prefix->arguments.uses) {
            if (use.flag == "--name") {
                tried.at(use.word + use.words - 1) = use.words == 1 ? "--name=trial" : "trial";
            }
        }
    }
    arguments.assign(tried.begin() + 1, std::find(tried.begin() + 1, tried.end(), "--"));
}

bool ProgramTrials::came_with_project(const std::string& file, const std::string& project) const {
    const Disk& disk = io::real_disk();
    const auto real = disk.real_path(file);
    const auto users =
        find_program(disk, config::our_name, std::string(path::root(project)), environment_);
    return (path::is_within(file, project) || path::is_within(real, disk.real_path(project))) &&
           project != variable(environment_, "HOME") && file != users &&
           file != disk.real_path(platform::own_program);
}

std::optional<ProgramFault> ProgramTrials::fault_of(const Invocation& invocation) {
    const auto& [program, arguments, cwd, search_path, untrusted] = invocation;
    const auto file = find_program(io::real_disk(), program, cwd, {{"PATH", search_path}});
    if (!file || io::real_disk().kind(*file) == Disk::Kind::missing) {
        if (contains(file ? program : search_path, "${")) {
            return std::nullopt;  // only the client can fill that in
        }
        return file
                   ? ProgramFault{{printable(*file) + " doesn't exist", "put mcpvisor there"}, true}
                   : ProgramFault{{printable(program) + " is not on PATH",
                                   "put it, or a link to it, in a folder on PATH"},
                                  true};
    }
    if (untrusted && came_with_project(*file, *untrusted)) {
        return std::nullopt;
    }
    // A shim finds its interpreter on PATH. No other variable of the entry's may steer the trial.
    auto environment = environment_;
    const auto& path = environment["PATH"] =
        untrusted ? std::string(mcpvisor::search_path(environment_)) : search_path;
    for (const auto& known : {Strings{}, arguments}) {
        if (const auto found = results_.find({*file, path, known}); found != results_.end()) {
            return found->second;
        }
    }
    // Every release reads its options in order, and refuses one that it lacks before it helps.
    auto asking = arguments;
    asking.emplace_back("--help");
    const auto outcome = try_program(*file, asking, environment);
    return results_[{*file, path, outcome.was_cut_off() ? Strings{} : arguments}] =
               judge(*file, outcome);
}

std::string version_of(const std::string& file) {
    const auto outcome = try_program(file, {"--version"}, {});
    const auto words = split(outcome.output, " \n");
    if (!outcome.succeeded() || words.size() != 2 || words[0] != config::our_name) {
        throw Error(describe_failure(outcome));
    }
    return std::string(words[1]);
}

}  // namespace mcpvisor::app
