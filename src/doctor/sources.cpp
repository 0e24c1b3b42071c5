#include "sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "ignored_files.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/elsewhere.hpp"
#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::doctor {
namespace {

void note_problem(Sources& sources, const config::Problem& problem, Weight weight,
                  std::string server = {}) {
    auto finding = finding_of(Kind::config, weight, problem.failure(), "correct the file");
    finding.server = std::move(server);
    finding.file = problem.file;
    const auto is_same = [&](const Finding& other) { return other.cause == finding.cause; };
    if (std::ranges::none_of(sources.findings, is_same)) {
        sources.findings.push_back(std::move(finding));
    }
}

constexpr std::string_view unfilled = "only its client can fill in its variables";

/// An entry that mcpvisor couldn't run may be at home in a client's file. `lenient` is the same
/// entry with its variables left in. `weight` is that of a fault which they don't explain.
void take_clients(Sources& sources, const config::Entry& strict, const config::Entry& lenient,
                  Weight weight) {
    const auto& name = lenient.definition.name;
    if (!lenient.problem) {
        (contains(lenient.definition.command, "${") ? sources.opaque : sources.subjects)
            .push_back({lenient, unfilled, false});
        if (strict.problem && strict.unsupported != config::Unsupported::editor_variable) {
            note_problem(sources, *strict.problem, Weight::warning, name);
        }
    } else if (lenient.unsupported == config::Unsupported::runs_mcpvisor) {
        sources.opaque.push_back({lenient, "it runs mcpvisor in a way of its own"});
    } else if (lenient.unsupported == config::Unsupported::sandbox) {
        sources.opaque.push_back({lenient, "only its editor can run it in its sandbox"});
    } else {
        note_problem(sources, *lenient.problem, weight, name);
    }
}

/// A prefix in an entry that is launched elsewhere. A plain name may be found there.
Findings judge_elsewhere(const config::Entry& entry, const Disk& disk) {
    const auto& words = entry.written.words;
    if (entry.wrapper.empty() &&
        !(config::read_prefix(words) && path::name(words[0]) == config::our_name)) {
        return {};
    }
    const bool is_never_here = entry.elsewhere && !entry.elsewhere->is_also_here;
    const auto foreign = config::elsewhere_by_program(entry.definition, disk);
    const auto elsewhere = is_never_here || !foreign ? entry.elsewhere : foreign;
    if (!elsewhere || (elsewhere->is_also_here && words[0] == config::our_name)) {
        return {};
    }
    const bool is_certain = is_never_here && path::is_absolute(words[0]);
    return attribute(
        {{Kind::command, is_certain ? Weight::problem : Weight::warning,
          fmt::format("{}, and there it needs {}", elsewhere->reason, words[0]),
          fmt::format("take its prefix out: mcpvisor adopt --undo --only {} {}",
                      command::quote(entry.definition.name), command::quote(entry.file))}},
        entry);
}

}  // namespace

void SourceFinder::take_file(const std::string& folder, const std::string& file,
                             const Strings& layers, const config::Location* found) {
    Sources& sources = by_folder_.at(folder);
    sources.files.push_back(file);
    const auto project =
        found == nullptr ? config::project_folder(file, context_.environment, disk_) : std::nullopt;
    const config::Context context{project.value_or(folder), context_.environment};
    const auto config = config::load(layers, context, disk_, parsed_);
    auto lenient = config::load(layers, context, disk_, parsed_, true);
    for (const auto& problem : config.broken) {
        note_problem(sources, problem, Weight::problem);
    }
    for (const auto& problem : config.warnings) {
        note_problem(sources, problem, Weight::warning);
    }
    const std::string_view why_not_run =
        found != nullptr && found->scope == config::Scope::project
            ? "a project's servers are run only if you name its file with -c"
            : "";
    for (const auto& [name, entry] : config.servers) {
        if (entry.disabled || entry.file != file) {
            continue;
        }
        const bool is_ours = found == nullptr && entry.client.empty();
        const auto& as_written = lenient.servers.try_emplace(name, entry).first->second;
        if (!is_ours) {
            append(sources.findings, judge_elsewhere(as_written, disk_));
        }
        if (const auto& elsewhere = entry.elsewhere; elsewhere && !elsewhere->is_also_here) {
            sources.opaque.push_back({as_written, elsewhere->reason});
        } else if (!entry.problem && !entry.has_unfilled) {
            sources.subjects.push_back({entry, why_not_run, is_ours || project});
        } else if (is_ours && entry.problem) {
            note_problem(sources, *entry.problem, Weight::problem, name);
        } else {
            take_clients(sources, entry, as_written,
                         found == nullptr ? Weight::problem : Weight::warning);
        }
    }
}

const Sources& SourceFinder::seen_from(const std::string& folder) {
    if (by_folder_.contains(folder)) {
        return by_folder_.at(folder);
    }
    Sources& sources = by_folder_[folder];
    if (const auto users = config::user_config_path(context_.environment);
        !users.empty() && disk_.kind(users) != Disk::Kind::missing) {
        take_file(folder, users, named_);
    }
    for (const auto& file : named_) {
        if (!includes(sources.files, file)) {
            take_file(folder, file, {file});
        }
    }
    if (named_.empty()) {
        for (const auto& found : config::find_client_files({folder, context_.environment}, disk_)) {
            take_file(folder, found.file, {found.file}, &found);
        }
    }
    for (const auto* group : {&sources.subjects, &sources.opaque}) {
        std::ranges::transform(*group, std::back_inserter(sources.entries), &Subject::entry);
    }
    append(sources.findings,
           judge_ignored_files(named_, sources.entries, {folder, context_.environment}, disk_));
    return sources;
}

std::string adopt_command(const config::Entry& entry, std::string_view flags,
                          std::string_view options) {
    return fmt::format("mcpvisor adopt {}{} {} -- {}", flags, command::quote(entry.definition.name),
                       command::quote(entry.file), options);
}

Findings attribute(Findings findings, const config::Entry& entry) {
    for (Finding& finding : findings) {
        finding.server = entry.definition.name;
        finding.file = entry.file;
        finding.cause = entry.redactor.redact(finding.cause);
        finding.fix = entry.redactor.redact(finding.fix);
        for (auto& line : finding.output) {
            line = entry.redactor.redact(line);
        }
    }
    return findings;
}

}  // namespace mcpvisor::doctor
