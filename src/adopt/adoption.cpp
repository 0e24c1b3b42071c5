#include "adoption.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diff.hpp"
#include "history.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/watch/plan.hpp"
#include "prefix.hpp"
#include "prefix_plan.hpp"

namespace mcpvisor::adopt {
namespace {

bool is_asked_for(const std::string& name, const AdoptionRequest& request) {
    const bool only_takes_back = request.share.empty() && request.dev.empty() &&
                                 !(request.unshare.empty() && request.no_dev.empty());
    return (request.only.empty() && !only_takes_back) || request.mentions(name);
}

bool can_adopt(const Launch& launch, const AdoptionRequest& request) {
    const auto& entry = launch.entry;
    return entry.state == EntryState::direct || entry.is_adopted() ||
           (launch.needs_naming && request.mentions(entry.name));
}

void check_name(const std::string& name, const ClientFile& file, const AdoptionRequest& request) {
    Strings known;
    for (const Launch& launch : file.launches()) {
        if (launch.entry.name == name && (request.undo || can_adopt(launch, request))) {
            return;
        }
        known.push_back(launch.entry.name);
    }
    if (const auto found = std::ranges::find(known, name); found != known.end()) {
        const auto& reason = file.launches()[found - known.begin()].entry.reason;
        throw Error(fmt::format("{} can't be adopted: {}", name, reason), ExitStatus::usage);
    }
    const auto meant = closest(name, known);
    const auto all = known.empty() ? "none" : list_some(known, 10);
    throw Error(fmt::format("{} has no server '{}'", request.file, name),
                meant ? fmt::format("did you mean '{}'?", *meant) : "it has " + all,
                ExitStatus::no_such_server);
}

Step undo(const Launch& launch, const History& history, bool is_named, Editor& editor,
          Adoption& adoption) {
    Step step{launch, launch.written.words};
    try {
        if (history.is_ours(launch) || is_named) {
            step.words = history.remove(launch, editor);
            if (const auto options = join(added_options(launch), " "); !options.empty()) {
                auto secrets = launch.entry.redactor;
                secrets.learn_keys_in(options);
                adoption.warn(fmt::format("{} loses these options with its prefix: {}",
                                          launch.entry.title(), secrets.show(options)));
            }
        } else if (step.words = history.restore(launch, editor);
                   step.words == launch.written.words) {
            step.reason =
                has_plain_prefix(launch)
                    ? "its prefix was there before adopt; another --undo removes that too"
                    : "adopt is not known to have put its prefix there; --only removes that too";
        }
    } catch (const Error& error) {
        step.reason = error.what();
        adoption.is_stuck = true;
    }
    return step;
}

/// Whether `-c` makes the same server of both. Options come and go with a prefix.
bool load_alike(const Launch& a, const Launch& b) {
    if (!a.as_loaded || !b.as_loaded) {
        return !a.as_loaded;
    }
    auto definition = *b.as_loaded;
    definition.settings = a.as_loaded->settings;
    definition.inherited = a.as_loaded->inherited;
    config::drop_variables(definition);
    return definition == *a.as_loaded;
}

Error misread(const std::string& file, std::string_view what) {
    return {fmt::format("{} is unchanged, since {} would not read as it should after the edit",
                        file, what),
            "edit that by hand, and name the others with --only"};
}

/// What may surprise the user in an entry that now has a prefix.
void warn_of(const Launch& adopted, const Disk& disk, Adoption& adoption) {
    const auto& definition = adopted.entry.definition;
    const auto warn = [&](const Field& field, const std::string& cause,
                          const std::string& fix = {}) {
        if (field) {
            adoption.warn(field.problem(cause, fix).describe());
        }
    };
    const auto subject = fmt::format("{} {}", command::quote(adopted.entry.name),
                                     command::quote(adopted.field.file()));
    for (const config::Key& key : config::keys()) {
        if (!adopted.options.has(key.flag)) {
            warn(adopted.field[key.name], "the client won't pass it on",
                 fmt::format("run mcpvisor adopt {} -- {}{}{}", subject, key.flag,
                             key.placeholder.empty() ? "" : " ", key.placeholder));
        }
    }
    if (adopted.entry.state == EntryState::run && adopted.options.has("--share")) {
        warn(adopted.field, "its --share counts only once it is shared",
             "run mcpvisor adopt --share " + subject);
    }
    if (!adopted.not_allowed_by.empty()) {
        warn(adopted.field,
             fmt::format(
                 "the allowlist of commands in {} lacks it with its prefix, so a client that obeys "
                 "it won't launch it",
                 adopted.not_allowed_by),
             "have it added, or undo this one with --only");
    }
    if (adopted.is_supervised_twice) {
        warn(adopted.field,
             "the command behind its prefix runs mcpvisor too, so it has two supervisors",
             "take one of them out");
    }
    if (adopted.is_synced()) {
        warn(adopted.field, fmt::format("{}, where it starts only if they have {} too",
                                        adopted.elsewhere->reason, adopted.written.words.front()));
    }
    if (config::is_on_windows_drive(adopted.field.file())) {
        adoption.warn(adopted.field.file() +
                      " is on a Windows drive; with a prefix, its servers start only for a "
                      "client that runs in WSL");
    }
    if (adopted.options.has("--name") && !is_named(adopted, adopted.entry.name)) {
        warn(adopted.field, "its prefix gives it another name",
             "if it was renamed or copied, change --name");
    }
    warn(adopted.field["dev"]["debug"],
         "the editor can debug only a command that it launches itself",
         "for that, undo this one with --only");
    warn(adopted.field.first_of("env environment")["OTEL_EXPORTER_OTLP_ENDPOINT"],
         "mcpvisor will send its own spans there too");
    if (contains(definition.command, " ") &&
        disk.kind(path::resolve(definition.cwd, definition.command)) == Disk::Kind::missing) {
        warn(adopted.fields.command, "its program has a space and doesn't exist",
             "if it is several words, list them apart");
    }
    for (const auto& advice : watch::infer(definition, disk).advice) {
        warn(adopted.fields.command, advice.cause, advice.fix);
    }
}

/// Reads the edited file back, in which every entry must be just as was meant.
void verify(Adoption& adoption, const std::vector<Step>& steps, const ClientFile& result,
            const AdoptionRequest& request, const Disk& disk) {
    for (const auto& [launch, words, reason] : steps) {
        const Launch* outcome = result.counterpart(launch);
        if (outcome == nullptr || outcome->written.words != words ||
            outcome->server_words() != launch.server_words() || !load_alike(launch, *outcome)) {
            throw misread(request.file, launch.entry.title());
        }
        if (!is_asked_for(launch.entry.name, request)) {
            continue;
        }
        auto& entry = adoption.entries.emplace_back(outcome->entry);
        if (words != launch.written.words) {
            adoption.changed.push_back(entry.title());
        }
        entry.reason = reason.empty() ? entry.reason : reason;
        if (!request.undo && entry.is_adopted()) {
            warn_of(*outcome, disk, adoption);
        }
    }
}

}  // namespace

bool Choices::mentions(const std::string& name) const {
    return std::ranges::any_of(names(), [&](auto* list) { return includes(*list, name); });
}

void Adoption::warn(std::string_view text) {
    if (auto shown = printable(text); !includes(warnings, shown)) {
        warnings.push_back(std::move(shown));
    }
}

Failure refusal_of(const std::string& file, const app::ProgramFault& fault) {
    return {fmt::format("{} is unchanged, since {}", file, fault.cause), fault.fix};
}

Adoption plan_adoption(const AdoptionRequest& request, const config::Context& context,
                       const Disk& disk) {
    if (!request.undo && disk.real_path(request.file) ==
                             disk.real_path(config::user_config_path(context.environment))) {
        throw Error(request.file + " is mcpvisor's own config", "name a client's",
                    ExitStatus::usage);
    }
    const auto source = config::read_config(request.file, disk);
    const ClientFile file(request.file, source, context, disk);
    for (const auto* names : request.names()) {
        for (const auto& name : *names) {
            check_name(name, file, request);
        }
    }
    const History history(file, request, context, disk);
    Adoption adoption{.before = source.bytes(),
                      .unadopted = source.with(history.undo_all()).bytes(),
                      .warnings = describe(file.warnings())};

    // A file in no place that we know is a project's if git tracks it.
    const bool is_projects =
        config::project_folder(request.file, context.environment, disk) ||
        (request.is_tracked && !config::is_users_file(request.file, context.environment, disk));
    Editor editor(file.root());
    std::vector<Step> steps;
    for (const Launch& launch : file.launches()) {
        const bool is_asked = is_asked_for(launch.entry.name, request);
        if (is_asked && request.undo && launch.prefix > 0) {
            steps.push_back(undo(launch, history, !request.only.empty(), editor, adoption));
        } else if (is_asked && !request.undo && can_adopt(launch, request)) {
            steps.push_back(
                PrefixPlan(launch, request, is_projects, disk, adoption).carry_out(editor));
        } else {
            steps.push_back({launch, launch.written.words});
        }
    }

    std::optional<ClientFile> result;
    try {
        const auto edited = source.with(editor.splices());
        adoption.after = edited.bytes();
        result.emplace(request.file, edited, context, disk);
    } catch (const Error&) {
        throw misread(request.file, "the file");
    }
    verify(adoption, steps, *result, request, disk);
    if (adoption.after != adoption.before) {
        adoption.diff = masked_diff(file.root(), result->root(), editor.splices());
        if (!request.undo && request.is_tracked) {
            adoption.warn(
                fmt::format("git tracks {}; once this is committed, teammates need mcpvisor too",
                            request.file));
        }
    }
    return adoption;
}

}  // namespace mcpvisor::adopt
