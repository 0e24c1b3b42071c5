#include "mcpvisor/doctor/sources.hpp"

#include <algorithm>

#include "mcpvisor/config/locations.hpp"

namespace mcpvisor::doctor {
namespace {

void note_problem(Sources& sources, const config::Problem& problem, Weight weight,
                  std::string server = {}) {
    auto finding = restate(Kind::config, weight, problem.describe(), "mend the file");
    finding.server = std::move(server);
    finding.file = problem.file;
    const auto is_same = [&](const Finding& other) { return other.text == finding.text; };
    if (std::ranges::none_of(sources.findings, is_same)) {
        sources.findings.push_back(std::move(finding));
    }
}

/// `mcpvisor connect NAME` is no server's definition, but is at home in a client's file.
bool refers_to_daemon(const config::Problem& problem) {
    return problem.text.starts_with(config::launches_mcpvisor);
}

/// Its own client may know what we don't, such as an input that it prompts for.
void take_unfilled(Sources& sources, const config::Entry& entry, const config::Entry& lenient,
                   const config::Location& found) {
    const bool is_readable = !lenient.problem && !contains(lenient.definition.command, "${");
    if (is_readable) {
        sources.subjects.push_back(
            {lenient, found.client, "only its client can fill in its variables"});
    }
    if (entry.problem && !(is_readable && contains(entry.problem->text, "${input:"))) {
        note_problem(sources, *entry.problem, Weight::warning, entry.definition.name);
    }
}

/// Every config includes the user's, so of one that was `found` only that file's entries count.
void take_config(Sources& sources, const config::Config& config, const config::Location* found,
                 const config::Config& lenient = {}) {
    for (const auto& problem : config.broken) {
        note_problem(sources, problem, Weight::problem);
    }
    for (const auto& problem : config.warnings) {
        note_problem(sources, problem, Weight::warning);
    }
    for (const auto& [name, entry] : config.servers) {
        if (entry.disabled || (found != nullptr && entry.file != found->file)) {
            continue;
        }
        const auto unfilled = lenient.servers.find(name);
        if (!entry.problem) {
            const bool may_run = found == nullptr || found->scope == config::Scope::user;
            sources.subjects.push_back(
                {entry, found ? found->client : "",
                 may_run ? "" : "a project's servers are run only if you name its file with -c"});
        } else if (!found) {
            note_problem(sources, *entry.problem, Weight::problem, name);
        } else if (!refers_to_daemon(*entry.problem)) {
            take_unfilled(sources, entry,
                          unfilled == lenient.servers.end() ? entry : unfilled->second, *found);
        }
    }
}

}  // namespace

Sources read_sources(const Strings& named, const config::Context& context, const Disk& disk) {
    const auto exists = [&](const std::string& file) {
        return !file.empty() && disk.kind(file) != Disk::Kind::missing;
    };
    Sources sources;
    if (const auto users = config::user_config_path(context.environment); exists(users)) {
        sources.files.push_back(users);
    }
    sources.files.insert(sources.files.end(), named.begin(), named.end());
    take_config(sources, config::load(named, context, disk), nullptr);
    if (!named.empty()) {
        return sources;
    }
    for (const auto& location : config::client_locations(context.workspace, context.environment)) {
        if (exists(location.file)) {
            sources.files.push_back(location.file);
            take_config(sources, config::load({location.file}, context, disk), &location,
                        config::load({location.file}, context, disk, true));
        }
    }
    return sources;
}

Findings attribute(Findings findings, const config::Entry& entry) {
    for (Finding& finding : findings) {
        finding.server = entry.definition.name;
        finding.file = entry.file;
        finding.text = entry.redactor.redact(finding.text);
        finding.mend = entry.redactor.redact(finding.mend);
        for (auto& line : finding.output) {
            line = entry.redactor.redact(line);
        }
    }
    return findings;
}

}  // namespace mcpvisor::doctor
