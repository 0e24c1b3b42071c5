#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>

#include "adoption.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "prefix.hpp"

namespace mcpvisor::adopt {

/// What is meant to become of one entry.
struct Step {
    const Launch& launch;
    Strings words;
    std::string reason{};  ///< why it stays as it is
};

/// Chooses the program, verb and options of the prefix that one entry is to get.
class PrefixPlan {
public:
    /// Its warnings and invocations go to `adoption`.
    PrefixPlan(const Launch& launch, const AdoptionRequest& request, bool is_projects,
               const Disk& disk, Adoption& adoption)
        : launch_(launch),
          request_(request),
          is_projects_(is_projects),
          disk_(disk),
          adoption_(adoption) {}

    /// Throws rather than change an entry into one that can't start.
    Step carry_out(Editor& editor) {
        const auto choice = first_choice();
        check_options(words_with(choice));
        if (const auto allowlist = barred_by(choice); !allowlist.empty()) {
            return {launch_, launch_.written.words,
                    fmt::format("the allowlist of commands in {} lacks it with its prefix; {}",
                                allowlist, how_to_insist)};
        }
        return {launch_, write(working_program(choice), editor)};
    }

private:
    /// Those that are given may not fit those that are there.
    void check_options(const Strings& words) const {
        try {
            if (const auto prefix = config::read_prefix(words);
                prefix &&
                !contains(join({words.begin(), std::ranges::find(words, "--")}, " "), "${")) {
                config::settings_given(prefix->arguments);
            }
        } catch (const Error& error) {
            throw Error(fmt::format("{} is unchanged, since {} would not start: {}", request_.file,
                                    launch_.entry.title(), error.what()),
                        ExitStatus::usage);
        }
    }

    /// It is relative, or has variables.
    static bool is_chosen_by_hand(const std::string& program) {
        return program != config::our_name &&
               (!path::is_absolute(program) || program.find_first_of("${") != std::string::npos);
    }

    /// A project's file that git tracks is for other machines too, so it gets no path of this one.
    bool is_for_team() const { return is_projects_ && request_.is_tracked; }

    /// The plain name in a project's or a synced file, as another machine's mcpvisor is elsewhere;
    /// and else its path, as an editor started from a desktop has a bare PATH.
    std::string first_choice() const {
        const auto& definition = launch_.entry.definition;
        const bool has_own_path = definition.env.contains("PATH") &&
                                  !contains(definition.env.at("PATH"), "${") &&
                                  !launch_.dialect.has(config::Trait::appends_path);
        const bool is_on_path =
            find_program(disk_, config::our_name, definition.cwd, definition.environment())
                .has_value();
        const bool prefers_name = launch_.is_synced() || (is_projects_ && !request_.is_copy);
        const bool is_plain =
            is_for_team() ? is_on_path || !has_own_path : is_on_path && prefers_name;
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
    std::string working_program(const std::string& choice) {
        const auto fault = try_out(choice);
        if (!fault) {
            return choice;
        }
        const auto& ours = request_.program;
        const bool may_replace = !is_for_team() && !is_chosen_by_hand(choice) && choice != ours &&
                                 path::name(ours) == config::our_name;
        if (may_replace && barred_by(ours).empty() && !try_out(ours)) {
            warn(fmt::format("{}, so the prefix names {}", fault->cause, ours));
            return ours;
        }
        if (fault->is_missing && choice == config::our_name) {
            // Only a tracked file gets that name unfound, and it is for other machines too.
            warn(fmt::format("{}, so the client may not find it; add {}", fault->cause,
                             path::parent(ours)));
        } else if (words_with(choice) == launch_.written.words) {
            warn(fault->text());
        } else {
            const auto [cause, fix] = refusal_of(request_.file, *fault);
            throw Error(launch_.entry.redactor.redact(cause), launch_.entry.redactor.redact(fix));
        }
        return choice;
    }

    std::string_view verb() const {
        const auto& entry = launch_.entry;
        if (!includes(request_.share, entry.name) &&
            (entry.state != EntryState::connect || includes(request_.unshare, entry.name))) {
            return "run";
        }
        const auto is_given = [&](const config::Option& option) {
            return launch_.options.has(option.flag);
        };
        if (entry.state == EntryState::run &&
            std::ranges::any_of(config::span_options(), is_given)) {
            throw Error(entry.name + " can't be shared with its --otlp options",
                        "move them to mcpvisor/servers.json", ExitStatus::usage);
        }
        if (entry.state == EntryState::run && is_given(config::era_option)) {
            throw Error(entry.name + " can't be shared with its --era",
                        "take that out, as it is only for the console", ExitStatus::usage);
        }
        return "connect";
    }

    /// Returns the words that the entry should then have.
    Strings write(const std::string& program, Editor& editor) const {
        const auto& name = launch_.entry.name;
        auto options = request_.options;
        if (includes(request_.dev, name) || includes(request_.no_dev, name)) {
            options.turn("--dev", includes(request_.dev, name));
        }
        return put_prefix(launch_, program, verb(), options, editor);
    }

    Strings words_with(const std::string& program) const {
        Editor scratch(launch_.field);
        return write(program, scratch);
    }

    /// The file of an allowlist by which the client would no longer launch the entry, unless the
    /// user insists; or empty.
    std::string barred_by(const std::string& program) const {
        const auto& name = launch_.entry.name;
        const auto words = words_with(program);
        const bool has_nothing_to_lose =
            words == launch_.written.words || !launch_.not_allowed_by.empty();
        return has_nothing_to_lose || request_.mentions(name)
                   ? ""
                   : launch_.allowlists->not_allowing(name, words);
    }

    std::optional<app::ProgramFault> try_out(const std::string& program) {
        const bool is_kept = launch_.prefix > 0 && program == launch_.written.words.front();
        app::Invocation invocation(is_kept ? launch_.program : program, words_with(program),
                                   launch_.entry.definition);
        auto fault = request_.fault_of ? request_.fault_of(invocation) : std::nullopt;
        if (!fault) {
            adoption_.invocations.push_back(std::move(invocation));
        }
        return fault;
    }

    void warn(const std::string& text) { adoption_.warn(launch_.entry.redactor.redact(text)); }

    const Launch& launch_;
    const AdoptionRequest& request_;
    bool is_projects_;
    const Disk& disk_;
    Adoption& adoption_;
};

}  // namespace mcpvisor::adopt
