#include "prefix_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "prefix.hpp"

namespace mcpvisor::adopt {
namespace {

PrefixOptions options_for(const std::string& name, const AdoptionRequest& request) {
    auto options = request.options;
    if (includes(request.dev, name) || includes(request.no_dev, name)) {
        options.dev = includes(request.dev, name);
    }
    return options;
}

std::string_view verb_for(const Launch& launch, const AdoptionRequest& request) {
    const auto& entry = launch.entry;
    if (!includes(request.share, entry.name) &&
        (entry.state != EntryState::connect || includes(request.unshare, entry.name))) {
        return "run";
    }
    const auto is_given = [&](const config::Option& option) {
        return launch.options.has(option.flag);
    };
    if (entry.state == EntryState::run && std::ranges::any_of(config::span_options(), is_given)) {
        throw Error(entry.name + " can't be shared with its --otlp options",
                    "move them to mcpvisor/servers.json", ExitStatus::usage);
    }
    return "connect";
}

/// It is relative, or has variables.
bool is_chosen_by_hand(const std::string& program) {
    return program != config::our_name &&
           (!path::is_absolute(program) || program.find_first_of("${") != std::string::npos);
}

}  // namespace

Step PrefixPlan::carry_out(Editor& editor, Adoption& adoption) const {
    const auto choice = first_choice();
    if (const auto allowlist = barred_by(choice); !allowlist.empty()) {
        return {launch_, launch_.written.words,
                fmt::format("the allowlist of commands in {} lacks it with its prefix; {}",
                            allowlist, how_to_insist)};
    }
    return {launch_, write(working_program(choice, adoption), editor)};
}

/// The plain name in a project's or a synced file, as another machine's mcpvisor is elsewhere; and
/// else its path, as an editor started from a desktop has a bare PATH.
std::string PrefixPlan::first_choice() const {
    const auto& definition = launch_.entry.definition;
    const bool has_own_path = definition.env.contains("PATH") &&
                              !contains(definition.env.at("PATH"), "${") &&
                              !launch_.dialect.has(config::Trait::appends_path);
    const bool is_on_path =
        find_program(disk_, config::our_name, definition.cwd, definition.environment()).has_value();
    const bool prefers_name = launch_.is_synced() || (is_projects_ && !request_.is_copy);
    const bool is_plain = is_for_team() ? is_on_path || !has_own_path : is_on_path && prefers_name;
    const auto is_outdated = [&](const std::string& program) {
        if (program == config::our_name || is_chosen_by_hand(program)) {
            return program == config::our_name && !is_plain;
        }
        return is_projects_ ? disk_.kind(program) == Disk::Kind::missing
                            : disk_.real_path(program) != disk_.real_path(request_.program);
    };
    if (launch_.prefix > 0 && !is_outdated(launch_.written.words.front())) {
        return launch_.written.words.front();
    }
    if (!is_plain && path::name(request_.program) != config::our_name) {
        throw Error(request_.program + " would not be known for mcpvisor in a config",
                    "rename it, or put a link named mcpvisor on PATH");
    }
    return is_plain ? config::our_name : request_.program;
}

/// If `choice` fails its trial, our own path stands in where it may.
std::string PrefixPlan::working_program(const std::string& choice, Adoption& adoption) const {
    const auto fault = try_out(choice, adoption);
    if (!fault) {
        return choice;
    }
    const auto& ours = request_.program;
    const bool may_replace = !is_for_team() && !is_chosen_by_hand(choice) && choice != ours &&
                             path::name(ours) == config::our_name;
    if (may_replace && barred_by(ours).empty() && !try_out(ours, adoption)) {
        warn(fmt::format("{}, so the prefix names {}", fault->cause, printable(ours)), adoption);
        return ours;
    }
    if (fault->is_missing && choice == config::our_name) {
        // Only a tracked file gets that name unfound, and it is for other machines too.
        warn(fmt::format("{}, so the client may not find it; add {}", fault->cause,
                         printable(path::parent(ours))),
             adoption);
    } else if (words_with(choice) == launch_.written.words) {
        warn(fmt::format("{}; {}", fault->cause, fault->fix), adoption);
    } else {
        const auto [cause, fix] = refusal_of(request_.file, *fault);
        throw Error(launch_.entry.redactor.redact(cause), launch_.entry.redactor.redact(fix));
    }
    return choice;
}

/// Returns the words that the entry should then have.
Strings PrefixPlan::write(const std::string& program, Editor& editor) const {
    return put_prefix(launch_, program, verb_for(launch_, request_),
                      options_for(launch_.entry.name, request_), editor);
}

Strings PrefixPlan::words_with(const std::string& program) const {
    Editor scratch(file_.root());
    return write(program, scratch);
}

/// The file of an allowlist by which the client would no longer launch the entry, unless the user
/// insists; or empty.
std::string PrefixPlan::barred_by(const std::string& program) const {
    const auto& name = launch_.entry.name;
    const auto words = words_with(program);
    const bool has_nothing_to_lose =
        words == launch_.written.words || !launch_.not_allowed_by.empty();
    return has_nothing_to_lose || request_.mentions(name)
               ? ""
               : launch_.allowlists->not_allowing(name, words);
}

std::optional<app::ProgramFault> PrefixPlan::try_out(const std::string& program,
                                                     Adoption& adoption) const {
    const bool is_kept = launch_.prefix > 0 && program == launch_.written.words.front();
    app::Invocation invocation(is_kept ? launch_.program : program, words_with(program),
                               launch_.entry.definition);
    auto fault = request_.fault_of ? request_.fault_of(invocation) : std::nullopt;
    if (!fault) {
        adoption.invocations.push_back(std::move(invocation));
    }
    return fault;
}

void PrefixPlan::warn(const std::string& text, Adoption& adoption) const {
    if (auto masked = launch_.entry.redactor.redact(text); !includes(adoption.warnings, masked)) {
        adoption.warnings.push_back(std::move(masked));
    }
}

}  // namespace mcpvisor::adopt
