#include "mcpvisor/adopt/adopt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <set>

#include "adoption.hpp"
#include "backups.hpp"
#include "install.hpp"
#include "listing.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"
#include "rewrite.hpp"

namespace mcpvisor::adopt {
namespace {

std::string diff_text(const std::string& file, const Strings& diff, bool colour) {
    std::string text = fmt::format("--- {0}\n+++ {0}\n", printable(file));
    for (const auto& line : diff) {
        const auto tint = line.starts_with('-') ? Colour::red : Colour::green;
        text += (colour && line.find_first_of("-+") == 0 ? paint(line, tint) : line) + '\n';
    }
    return text + '\n';
}

void confirm() {
    if (io::standard_input_kind() != io::InputKind::terminal) {
        throw Error("nothing was changed, since stdin is no terminal to ask on", "give --yes",
                    ExitStatus::usage);
    }
    io::try_write(io::standard_error, "Make this change? [y/N] ");
    const auto answer = lowercase(trim(io::read_some(io::standard_input)));
    if (answer != "y" && answer != "yes") {
        throw Error("nothing was changed");
    }
}

bool has_only_faults(const std::vector<ClientEntry>& entries) {
    return std::ranges::none_of(entries, &ClientEntry::is_adopted) &&
           std::ranges::count(entries, EntryState::faulty, &ClientEntry::state) > 0;
}

/// One file's edit, from its plan to its commit.
class FileChange : Pinned {
public:
    FileChange(AdoptionRequest request, const config::Context& context, const Prompt& prompt,
               app::ProgramTrials& trials)
        : file_(request.file),
          prompt_(prompt),
          environment_(context.environment),
          trials_(trials),
          project_(config::project_folder(file_, environment_, io::real_disk())),
          backups_(io::state_folder(environment_), file_) {
        if (!request.undo) {
            own_.emplace(file_, context);
            request.program = own_->path;
            request.is_copy = own_->is_copy;
            request.fault_of = [this](const auto& invocation) { return foresee(invocation); };
        }
        request.unadopted = backups_.unadopted();
        request.left = backups_.left();
        adoption_ = plan_adoption(request, context, io::real_disk());
        if (!prompt.is_dry_run) {
            Rewrite::remove_draft_of(file_);
        }
        const bool colour = io::wants_colour(io::standard_output, context.environment);
        prompt.print((changes() ? diff_text(file_, adoption_.diff, colour) : "") +
                     list_entries(entries()));
        if (names_own_program() && own_->obstacle) {
            adoption_.warn(
                fmt::format("{}, so the prefix names {}; run adopt --undo before you remove that",
                            own_->obstacle->cause, own_->path));
        }
        for (const auto& warning : adoption_.warnings) {
            prompt.warn("warning: " + warning);
        }
        if (!changes()) {
            prompt.print(fmt::format("Nothing to change in {}{}.\n", printable(file_),
                                     entries().empty() ? ", which has no servers" : ""));
        } else if (!prompt.is_dry_run) {
            rewrite_.emplace(file_, adoption_.before);  // which may refuse, before anyone is asked
        }
    }

    bool changes() const { return adoption_.after != adoption_.before; }
    const std::vector<ClientEntry>& entries() const { return adoption_.entries; }

    std::string as_json() const {
        json::Value object{{"file", printable(file_)},
                           {"changed", changes()},
                           {"servers", entries_as_json(entries())},
                           {"diff", adoption_.diff},
                           {"warnings", adoption_.warnings}};
        if (prompt_.reveals) {
            object["text"] = adoption_.after;
        }
        return json::write(object);
    }

    /// `is_named`: the user has named the file, and so agrees to running its project's mcpvisor.
    void commit(bool is_named) const {
        if (names_own_program() && own_->is_to_install && !has_current_copy(environment_)) {
            prompt_.print(fmt::format(
                "Clients can't rely on this binary's path, so configs name its copy, {}\n",
                printable(install(environment_))));
        }
        if (!rewrite_) {
            return;
        }
        for (auto invocation : adoption_.invocations) {
            invocation.untrusted = is_named ? std::nullopt : project_;
            if (const auto fault = trials_.fault_of(invocation)) {
                throw Error(refusal_of(file_, *fault));
            }
        }
        const auto backup = backups_.add(adoption_.before);
        rewrite_->commit(adoption_.after);
        try {
            backups_.remember(adoption_.unadopted, adoption_.after);
        } catch (const Error& error) {
            prompt_.warn(
                fmt::format("warning: {}; --undo will do as if it had no backup", error.what()));
        }
        prompt_.print(
            fmt::format("Changed {}; restart its client, or restart its servers from the client.\n"
                        "The old file is at {}\n",
                        printable(file_), printable(backup)));
    }

private:
    bool names_own_program() const {
        return own_ &&
               std::ranges::count(adoption_.invocations, own_->path, &app::Invocation::program) > 0;
    }

    /// The trial before the user has agreed to anything, when a copy is yet to be made.
    std::optional<app::ProgramFault> foresee(app::Invocation invocation) {
        if (own_ && own_->is_to_install && invocation.program == own_->path) {
            if (own_->obstacle) {
                return app::ProgramFault{*own_->obstacle};
            }
            invocation.program = io::real_disk().real_path(platform::own_program);
        }
        invocation.untrusted = project_;
        return trials_.fault_of(invocation);
    }

    std::string file_;
    const Prompt& prompt_;
    const Environment& environment_;
    app::ProgramTrials& trials_;
    std::optional<std::string> project_;
    Backups backups_;
    std::optional<OwnProgram> own_;  ///< none for an undo
    Adoption adoption_;
    std::optional<Rewrite> rewrite_;
};

/// Returns whether to go on.
bool seek_consent(const std::list<FileChange>& files, const Choices& choices,
                  const Prompt& prompt) {
    const auto has_eager_server = [](const FileChange& file) {
        return std::ranges::any_of(file.entries(), &ClientEntry::is_adopted_but_eager);
    };
    if (std::ranges::none_of(files, &FileChange::changes)) {
        return !prompt.is_dry_run;  // a copy that the files name may yet need updating
    }
    if (!choices.dev.empty()) {
        prompt.warn(
            "warning: with --dev, mcpvisor_call reaches every tool of that server, whatever "
            "the client permits or denies for single tools");
    }
    if (choices.options.lazy == true) {
        prompt.print(fmt::format("Use --no-lazy --only NAME for {}.\n", config::unfit_for_lazy));
    } else if (!choices.undo && !choices.options.lazy &&
               std::ranges::any_of(files, has_eager_server)) {
        prompt.print(
            fmt::format("With --lazy, a server would have no process until it is called.\nThat "
                        "doesn't suit {}.\n",
                        config::unfit_for_lazy));
    }
    if (prompt.is_dry_run) {
        prompt.print("Nothing was changed, as this is a dry run.\n");
    } else if (prompt.asks) {
        confirm();
    }
    return !prompt.is_dry_run;
}

}  // namespace

ExitStatus adopt_file(const std::string& file, const Choices& choices,
                      const config::Context& context, const Prompt& prompt) {
    AdoptionRequest request{choices, file};
    request.is_tracked = is_tracked_by_git(file, context.environment);
    app::ProgramTrials trials(context.environment);
    std::list<FileChange> files;
    const FileChange& change = files.emplace_back(request, context, prompt, trials);
    if (seek_consent(files, choices, prompt)) {
        change.commit(true);
    }
    if (prompt.report != nullptr) {
        prompt.report(change.as_json() + "\n");
    }
    return !change.changes() && !choices.undo && has_only_faults(change.entries())
               ? ExitStatus::usage
               : ExitStatus::done;
}

ExitStatus adopt_all(const Choices& choices, const config::Context& context, const Prompt& prompt) {
    const Disk& disk = io::real_disk();
    auto status = ExitStatus::done;
    // One file's trouble is no reason to leave the others.
    const auto attempt = [&](const auto& action) {
        try {
            action();
        } catch (const Error& error) {
            prompt.warn(error.what());
            status = ExitStatus::failed;
        }
    };
    app::ProgramTrials trials(context.environment);
    std::list<FileChange> files;
    std::set<std::string> seen;
    for (const auto& location : config::find_client_files(context, disk)) {
        if (!seen.insert(disk.real_path(location.file)).second) {
            continue;
        }
        if (is_tracked_by_git(location.file, context.environment)) {
            prompt.print(fmt::format("Skipped {}, which git tracks; name it to change it anyway.\n",
                                     printable(location.file)));
            continue;
        }
        const AdoptionRequest request{choices, location.file};
        attempt([&] { files.emplace_back(request, context, prompt, trials); });
    }
    if (seen.empty()) {
        prompt.print(no_config_found);
    }
    if (seek_consent(files, choices, prompt)) {
        for (const FileChange& file : files) {
            attempt([&] { file.commit(false); });
        }
    }
    return status;
}

}  // namespace mcpvisor::adopt
