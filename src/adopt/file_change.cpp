#include "file_change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "listing.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::adopt {

std::string diff_text(const std::string& file, const Strings& diff,
                      const Environment& environment) {
    const bool colour = io::wants_colour(io::standard_output, environment);
    std::string text = fmt::format("--- {0}\n+++ {0}\n", printable(file));
    for (const auto& line : diff) {
        const auto tint = line.starts_with('-') ? Colour::red : Colour::green;
        text += (colour && line.find_first_of("-+") == 0 ? paint(line, tint) : line) + '\n';
    }
    return text + '\n';
}

FileChange::FileChange(AdoptionRequest request, const config::Context& context,
                       app::ProgramTrials& trials)
    : file_(request.file),
      environment_(context.environment),
      trials_(trials),
      project_(config::project_folder(file_, environment_, io::real_disk())),
      record_(AdoptedFiles::of(file_, environment_)),
      backups_(record_.state_folder(), file_) {
    if (!request.undo) {
        own_.emplace(file_, context);
        request.program = own_->path;
        request.is_copy = own_->is_copy;
        request.fault_of = [this](const auto& invocation) { return foresee(invocation); };
    }
    request.unadopted = backups_.unadopted();
    request.left = backups_.left();
    request.is_on_record = record_.has(file_);
    adoption_ = plan_adoption(request, context, io::real_disk());
    if (own_ && own_->obstacle && names_own_program()) {
        adoption_.warn(
            fmt::format("{}, so the prefix names {}; run adopt --undo before you remove that",
                        own_->obstacle->cause, own_->path));
    }
}

bool FileChange::is_eager() const {
    return std::ranges::any_of(adoption_.entries, &ClientEntry::is_adopted_but_eager);
}

void FileChange::show_warnings(const Prompt& prompt) const {
    for (const auto& warning : adoption_.warnings) {
        prompt.warn("warning: " + warning);
    }
}

std::string FileChange::diff() const {
    return changes() ? diff_text(file_, adoption_.diff, environment_) : "";
}

std::string FileChange::as_json(bool reveals) const {
    json::Value object{{"file", printable(file_)},
                       {"changed", changes()},
                       {"servers", entries_as_json(adoption_.entries)},
                       {"diff", adoption_.diff},
                       {"warnings", adoption_.warnings}};
    if (reveals) {
        object["text"] = adoption_.after;
    }
    return json::write(object);
}

void FileChange::prepare() {
    Rewrite::remove_draft_of(file_);
    if (changes()) {
        rewrite_.emplace(file_, adoption_.before);
    }
}

std::optional<std::string> FileChange::commit(bool is_named, const Prompt& prompt) const {
    // Also for a file that gets the plain name: the user needs a command that lasts.
    if (own_ && own_->is_to_install && (names_own_program() || (changes() && !own_->obstacle)) &&
        !has_current_copy(environment_)) {
        prompt.print(install_copy(environment_));
    }
    if (!rewrite_) {
        return std::nullopt;
    }
    for (auto invocation : adoption_.invocations) {
        invocation.untrusted = is_named ? std::nullopt : project_;
        if (const auto fault = trials_.fault_of(invocation)) {
            throw Error(refusal_of(file_, *fault));
        }
    }
    auto backup = backups_.add(adoption_.before);
    if (own_) {
        record_.add(file_);
    }
    rewrite_->commit(adoption_.after);
    if (adoption_.after == adoption_.unadopted && !adoption_.is_stuck) {
        record_.remove(file_);
    }
    try {
        backups_.remember(adoption_.unadopted, adoption_.after);
    } catch (const Error& error) {
        prompt.warn(
            fmt::format("warning: {}; --undo will do as if it had no backup", error.what()));
    }
    return backup;
}

bool FileChange::names_own_program() const {
    return own_ &&
           std::ranges::count(adoption_.invocations, own_->path, &app::Invocation::program) > 0;
}

/// The trial before the user has agreed to anything, when a copy is yet to be made.
std::optional<app::ProgramFault> FileChange::foresee(app::Invocation invocation) {
    if (own_ && own_->is_to_install && invocation.program == own_->path) {
        if (own_->obstacle) {
            return app::ProgramFault{*own_->obstacle};
        }
        invocation.program = own_file();
    }
    invocation.untrusted = project_;
    return trials_.fault_of(invocation);
}

}  // namespace mcpvisor::adopt
