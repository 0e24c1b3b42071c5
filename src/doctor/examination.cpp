#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/doctor/doctor.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/supervisor/login_shell.hpp"
#include "probe.hpp"

namespace mcpvisor::doctor {
namespace {

std::vector<Socket> query_sockets(const control::Runtime& runtime) {
    using enum control::Answer::Outcome;
    control::Client client({.is_passive = true, .removes_stale_sockets = false}, runtime);
    std::vector<Socket> sockets;
    for (const auto& answer : client.ask(client.question("status"))) {
        if (answer.outcome == absent || answer.outcome == gone || answer.outcome == barred) {
            continue;
        }
        Socket socket{answer.socket, answer.socket == runtime.daemon_socket()};
        socket.pid = answer.pid;
        socket.state = answer.outcome == stale ? Socket::State::stale : Socket::State::silent;
        try {
            socket.status = answer.result();
            socket.state = Socket::State::answering;
            socket.program = platform::compare_program(answer.pid);
        } catch (const Error& failure) {
            if (answer.outcome == foreign) {
                throw;
            }
            if (answer.outcome == error) {
                socket.refusal = failure.failure();
            }
        }
        sockets.push_back(std::move(socket));
    }
    return sockets;
}

bool is_lazy(const config::Entry& entry) {
    const auto prefix = config::read_prefix(entry.written.words);
    return entry.definition.settings.lazy || (prefix && prefix->arguments.has("--lazy"));
}

std::optional<Error> obstacle_to(const config::Definition& definition) {
    try {
        supervisor::command_for(definition);
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

/// Runs the mcpvisor in front of an adopted entry. One that is missing has been found out already.
Findings try_wrapper(const config::Entry& entry, const Request& request,
                     const Environment& environment, app::ProgramTrials& trials) {
    if (entry.wrapper.empty() || entry.problem ||
        (entry.elsewhere && !entry.elsewhere->is_also_here)) {
        return {};
    }
    app::Invocation invocation(entry.wrapper, entry.written.words, entry.definition);
    if (!includes(request.files, entry.file)) {
        invocation.untrusted = config::project_folder(entry.file, environment, io::real_disk());
    }
    const auto fault = trials.fault_of(invocation);
    return !fault || fault->is_missing
               ? Findings{}
               : attribute({{Kind::command, Weight::problem, fault->cause, fault->fix}}, entry);
}

/// The sweep looks afresh, so nothing is signalled on the strength of an earlier look. It removes a
/// record only once the tree is dead.
void fix(Findings& findings, const control::Runtime& runtime, const Request& request) {
    for (const Event& event : platform::sweep(runtime.folder())) {
        if (event.kind == Event::Kind::cleanup_failed) {
            request.notify(event.text);
        }
    }
    runtime.remove_stale_sockets();
    for (auto& finding : findings) {
        finding.is_fixed = (finding.kind == Kind::leftover || finding.kind == Kind::stale_file) &&
                           io::real_disk().kind(finding.file) == Disk::Kind::missing;
    }
}

std::vector<Socket> examine_machine(Findings& findings, SourceFinder& finder,
                                    const Request& request, const config::Context& context) {
    const auto& subjects = finder.seen_from(context.workspace).subjects;
    std::optional<control::Runtime> runtime;
    std::vector<platform::Leftover> leftovers;
    std::vector<Socket> sockets;
    try {
        runtime.emplace(context.environment);
        leftovers = platform::list_leftovers(runtime->folder());
        sockets = query_sockets(*runtime);
    } catch (const Error& error) {
        findings.push_back(finding_of(Kind::runtime, Weight::problem, error.failure(),
                                      "set MCPVISOR_RUNTIME_DIR to a folder of your own"));
    }
    for (const auto& socket : sockets) {
        append(findings, judge_socket(socket, MCPVISOR_VERSION));
    }
    const auto processes = platform::read_process_table();
    append(findings, judge_edited_entries(sockets, processes, finder, io::real_disk()));
    std::set<int> known;
    for (const auto& leftover : leftovers) {
        findings.push_back(judge_leftover(leftover, processes, subjects));
        known.insert(leftover.pids.begin(), leftover.pids.end());
    }
    append(findings, judge_inotify(platform::watch_limits(), processes));
    append(findings, judge_unsupervised(processes, known, subjects, io::real_disk()));
    if (request.fixes && runtime) {
        fix(findings, *runtime, request);
    }
    return sockets;
}

/// If files are named, only those of their servers.
control::FailedStarts failed_starts(const std::vector<Socket>& sockets, const Sources& sources,
                                    const Request& request, const Environment& environment) {
    Strings rows;
    for (const auto& socket : sockets) {
        const auto its = json::elements(json::member(socket.status, "servers"));
        rows.insert(rows.end(), its.begin(), its.end());
    }
    auto failures = control::failures_beside(rows, environment);
    const auto name_of = [](const config::Entry& entry) { return entry.definition.name; };
    std::erase_if(failures, [&](const telemetry::FailedStart& failed) {
        return !request.files.empty() &&
               std::ranges::count(sources.entries, failed.name, name_of) == 0;
    });
    return failures;
}

/// A server that several clients name is run once, or its copies might fight over a port.
void probe_all(Report& report, const std::vector<config::Entry>& entries, const Request& request,
               const Environment& environment) {
    const auto launch = [](const config::Entry& entry) {
        const auto& one = entry.definition;
        return std::tie(one.command, one.args, one.cwd, one.env, one.inherited);
    };
    std::vector<config::Entry> distinct;
    for (const auto& entry : entries) {
        if (std::ranges::count(distinct, launch(entry), launch) == 0) {
            distinct.push_back(entry);
        }
    }
    if (!report.files.empty() && !distinct.empty() && io::is_terminal(io::standard_error)) {
        request.notify("starting each server to probe it; this can take half a minute");
    }
    const auto results = probe(distinct, request.era, environment);
    for (const auto& entry : entries) {
        const auto& result =
            results[std::ranges::find(distinct, launch(entry), launch) - distinct.begin()];
        append(report.findings, judge_probe(result, entry, environment));
        report.probes.push_back({entry.definition.name, entry.file});
        if (result.outcome == Probe::Outcome::answered) {
            report.probes.back().answer = result.took;
        }
    }
}

Verdict verdict_of(const Report& report, const Request& request) {
    return {report.count(Weight::problem) == 0, report.text(request.is_in_colour), report.json()};
}

}  // namespace

Verdict examine_command(config::Definition definition, const Request& request) {
    const auto environment = definition.inherited;
    supervisor::use_login_path(definition);
    // As a client launches it, with no mcpvisor in front.
    Subject subject{{.definition = std::move(definition), .client = "any"}};
    auto& entry = subject.entry;
    entry.redactor.learn_inherited(environment);
    entry.redactor.learn_arguments(entry.definition.words());
    Report report{.files = {},
                  .servers = 1,
                  .findings = judge_entry(subject, obstacle_to(entry.definition), environment,
                                          io::real_disk())};
    // Its warnings are about how an editor would launch an entry.
    std::erase_if(report.findings,
                  [](const Finding& one) { return one.weight == Weight::warning; });
    if (const auto why = why_not_probe(subject, report.findings, {}); why.empty()) {
        probe_all(report, {entry}, request, environment);
    } else {
        report.probes.push_back({entry.definition.name, {}, why});
    }
    return verdict_of(report, request);
}

Verdict examine(const Request& request, const config::Context& context) {
    platform::require_process_table();
    const auto& environment = context.environment;
    SourceFinder finder(request.files, context, io::real_disk());
    const Sources& sources = finder.seen_from(context.workspace);
    Report report{.files = sources.files,
                  .servers = sources.entries.size(),
                  .has_lazy_server = std::ranges::any_of(sources.entries, is_lazy),
                  .findings = sources.findings,
                  .reach = adopt::survey_reach(context, request.files)};
    if (const auto fault = std::exchange(report.reach.hook_fault, {})) {
        report.findings.push_back({Kind::command, Weight::problem, fault->cause, fault->fix});
    }
    // The machine first: a leftover may hold the port that a probed server wants.
    const auto sockets = examine_machine(report.findings, finder, request, context);

    app::ProgramTrials trials(environment);
    for (const auto& entry : sources.entries) {
        append(report.findings, try_wrapper(entry, request, environment, trials));
    }

    std::vector<config::Entry> to_probe;
    for (auto subject : sources.subjects) {
        auto& entry = subject.entry;
        if (is_supervised(entry)) {
            supervisor::use_login_path(entry.definition);
        }
        const auto findings =
            judge_entry(subject, obstacle_to(entry.definition), environment, io::real_disk());
        append(report.findings, findings);
        if (const auto why = why_not_probe(subject, findings, sockets); why.empty()) {
            to_probe.push_back(entry);
        } else if (request.probes) {
            report.probes.push_back({entry.definition.name, entry.file, why});
        }
    }
    if (request.probes) {
        for (const auto& [entry, why, is_cwd_certain] : sources.opaque) {
            report.probes.push_back({entry.definition.name, entry.file, std::string(why)});
        }
        probe_all(report, to_probe, request, environment);
    }
    append(report.findings,
           judge_failed_starts(failed_starts(sockets, sources, request, environment), report,
                               std::chrono::system_clock::now()));
    return verdict_of(report, request);
}

}  // namespace mcpvisor::doctor
