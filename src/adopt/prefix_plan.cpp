#include "prefix_plan.hpp"

#include <fmt/core.h>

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
        (entry.standing != Standing::connect || includes(request.unshare, entry.name))) {
        return "run";
    }
    if (entry.standing == Standing::run &&
        (has_option(launch, "--otlp-file") || has_option(launch, "--otlp-endpoint"))) {
        throw Error(entry.name +
                        " can't be shared with its --otlp options; move them to "
                        "mcpvisor/servers.json",
                    ExitStatus::usage);
    }
    return "connect";
}

}  // namespace

std::string PrefixPlan::working_program(Adoption& adoption) const {
    const auto fault = try_out(first_choice_, adoption);
    if (!fault) {
        return first_choice_;
    }
    const auto& ours = request_.program;
    if (may_replace(first_choice_, request_, is_projects_) && barred_by(ours).empty() &&
        !try_out(ours, adoption)) {
        warn(fmt::format("{}, so the prefix names {}", fault->cause, printable(ours)), adoption);
        return ours;
    }
    if (fault->is_missing && first_choice_ == config::our_name) {
        // Only a tracked file gets that name unfound, and it is for other machines too.
        warn(fmt::format("{}, so the client may not find it; add {}", fault->cause,
                         printable(path::parent(ours))),
             adoption);
    } else if (words_with(first_choice_) == launch_.written.words) {
        warn(fmt::format("{}; {}", fault->cause, fault->fix), adoption);
    } else {
        throw Error(launch_.entry.redactor.redact(describe_refusal(request_.file, *fault)));
    }
    return first_choice_;
}

Strings PrefixPlan::write(const std::string& program, Editor& editor) const {
    return put_prefix(launch_, program, verb_for(launch_, request_),
                      options_for(launch_.entry.name, request_), editor);
}

Strings PrefixPlan::words_with(const std::string& program) const {
    Editor scratch(file_.root());
    return write(program, scratch);
}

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
