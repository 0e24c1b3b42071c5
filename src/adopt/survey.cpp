#include "survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "adopted_files.hpp"
#include "hook.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/plugins.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"
#include "own_program.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr Duration patience_with_git = 10s;

/// By its path alone.
std::string_view client_of(const std::string& file) {
    const document::Document unread{file, {}};
    const auto& dialect = config::dialect_of(Field(unread));
    return dialect.is_ours() ? "" : dialect.client;
}

class FileSearch {
public:
    explicit FileSearch(const config::Context& context) : context_(context) {
        try {
            for (const auto& record : AdoptedFiles::all(context_.environment)) {
                std::ranges::copy(record.list(), std::back_inserter(adopted_));
            }
        } catch (const Error&) {
            adopted_.clear();  // with no home, nothing was adopted
        }
    }

    /// Those of `files` that are a client's.
    std::vector<FoundFile> only(const Strings& files) && {
        for (const auto& file : files) {
            if (!client_of(file).empty()) {
                add({client_of(file), config::Scope::project, file}, false);
            }
        }
        return std::move(found_);
    }

    std::vector<FoundFile> run() && {
        for (const auto& location : config::find_client_files(context_, disk_)) {
            add(location, true);
        }
        for (const auto& file : adopted_) {
            add({client_of(file), config::Scope::project, file}, false);
        }
        for (const auto& project : std::exchange(projects_, {})) {
            for (const auto& location : config::find_project_files(project, disk_)) {
                add(location, false);
            }
        }
        return std::move(found_);
    }

private:
    void add(const config::Location& location, bool is_here) {
        const auto real = disk_.real_path(location.file);
        if (!seen_.insert(real).second) {
            return;
        }
        auto& found = found_.emplace_back(FoundFile{location, is_here, includes(adopted_, real)});
        try {
            const ClientFile content(found.file, config::read_config(found.file, disk_), context_,
                                     disk_);
            for (const Launch& launch : content.launches()) {
                found.entries.push_back(launch.entry);
            }
            const auto root = content.root();
            for (const auto& project : config::projects_of(root, config::dialect_of(root))) {
                projects_.push_back(path::clean(project.name()));
            }
        } catch (const Error& error) {
            std::error_code cause;
            io::open_to_read(found.file, cause);
            found.is_gone = cause == std::errc::no_such_file_or_directory;
            found.problem = error.what();
        }
    }

    const config::Context& context_;
    const Disk& disk_ = io::real_disk();
    Strings adopted_;
    Strings projects_;
    std::set<std::string> seen_;
    std::vector<FoundFile> found_;
};

class ReachSurvey {
public:
    explicit ReachSurvey(const config::Context& context) : context_(context), hook_(context) {
        if (!hook_.fault.empty()) {
            reach_.hook_fault = {hook_.fault, "run " + adopt("--hook claude-code")};
        }
    }

    void add(const FoundFile& file) {
        if (!file.is_here && !file.is_gone && !file.problem.empty()) {
            reach_.unsupervised.push_back({"any server", file.client, file.file, {}, file.problem});
        }
        // Another project may set a prefix of its own.
        const auto hook =
            file.is_here || file.client != config::claude_code
                ? hook_
                : HookInForce({std::string(path::parent(file.file)), context_.environment});
        std::optional<Failure> why;  // asked once, as it may take a run of git
        for (const auto& entry : file.entries) {
            if (entry.runs_mcpvisor) {
                continue;
            }
            Reach::Unsupervised row{entry.title(), file.client, file.file, {}, entry.reason};
            if (entry.state == EntryState::direct && take_by_hook(hook, entry.name, row)) {
                continue;
            }
            if (row.reason.empty()) {
                why = why ? why : why_direct(file);
                row.reason = why->cause;
                row.fix = why->fix;
            }
            reach_.unsupervised.push_back(std::move(row));
        }
    }

    void add(const config::PluginServer& server) {
        Reach::Unsupervised row{server.name, server.client, server.file, server.origin,
                                server.is_remote ? "it is remote" : ""};
        if (!server.is_remote && take_by_hook(hook_, server.name, row)) {
            return;
        }
        if (row.reason.empty()) {
            row.reason = "adopt can't edit that, as each update replaces its files";
            row.fix = server.client == config::claude_code ? adopt(by_hook) : "";
        }
        reach_.unsupervised.push_back(std::move(row));
    }

    Reach result() && { return std::move(reach_); }

private:
    static constexpr std::string_view by_hook = "--hook claude-code --lazy";

    std::string adopt(std::string_view words) const {
        return fmt::format("{} adopt {}", own_command(context_), words);
    }

    /// Returns whether the hook supervises it. One that it is told to leave gets that reason.
    bool take_by_hook(const HookInForce& hook, const std::string& name, Reach::Unsupervised& row) {
        if (!hook.record || row.client != config::claude_code) {
            return false;
        }
        if (!hook.record->of(name)) {
            row.reason = "the hook is told to leave it alone";
            row.fix = adopt("--hook claude-code --only " + command::quote(name));
            return false;
        }
        if (!includes(reach_.hooked, name)) {
            reach_.hooked.push_back(name);
        }
        return true;
    }

    Failure why_direct(const FoundFile& file) const {
        const auto by_name = adopt("--lazy " + command::quote(file.file));
        const auto fix = file.client == config::claude_code ? adopt(by_hook) : by_name;
        try {
            if (is_tracked_by_git(file.file, context_.environment)) {
                return {
                    "git tracks that file, and with a prefix your teammates would need mcpvisor",
                    fix};
            }
        } catch (const Error& error) {
            return {error.failure().cause};
        }
        if (file.was_adopted && file.has_adopted_entry()) {
            return {"added or left out since that file was adopted", by_name};
        }
        return {"that file has not been adopted", file.is_here ? adopt("--all --lazy") : fix};
    }

    const config::Context& context_;
    HookInForce hook_;
    Reach reach_;
};

}  // namespace

bool is_tracked_by_git(const std::string& file, const Environment& environment) {
    const auto real = io::real_disk().real_path(file);
    const auto git =
        find_program(io::real_disk(), "git", std::string(path::root(real)), environment);
    if (!git) {
        return false;
    }
    // A repository's own config could otherwise name a program for git to run.
    const auto outcome = platform::run_and_capture(
        {.program = *git,
         .argv = {"git", "-c", "core.fsmonitor=", "--literal-pathspecs", "ls-files",
                  "--error-unmatch", "--", std::string(path::name(real))},
         .cwd = std::string(path::parent(real)),
         .environment = environment},
        {.deadline = std::chrono::steady_clock::now() + patience_with_git});
    if (outcome.was_cut_off()) {
        throw Error(fmt::format("git didn't say within {} whether it tracks {}",
                                format_duration(patience_with_git), printable(file)),
                    "see why git ls-files hangs in that folder");
    }
    return outcome.succeeded();
}

bool FoundFile::has_adopted_entry() const {
    return std::ranges::any_of(entries, &ClientEntry::is_adopted);
}

std::vector<FoundFile> find_files(const config::Context& context) {
    return FileSearch(context).run();
}

Reach reach_of(const std::vector<FoundFile>& files, const config::Context& context) {
    ReachSurvey survey(context);
    for (const auto& file : files) {
        survey.add(file);
    }
    for (const auto& server : config::find_plugin_servers(context, io::real_disk())) {
        survey.add(server);
    }
    return std::move(survey).result();
}

Reach survey_reach(const config::Context& context, const Strings& named) {
    if (named.empty()) {
        return reach_of(find_files(context), context);
    }
    ReachSurvey survey(context);
    for (const auto& file : FileSearch(context).only(named)) {
        if (file.problem.empty()) {
            survey.add(file);
        }
    }
    return std::move(survey).result();
}

}  // namespace mcpvisor::adopt
