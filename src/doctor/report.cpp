#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::doctor {
namespace {

std::string_view word_for(Kind kind) {
    constexpr std::array words{"config",       "command", "container",  "handshake", "tool",
                               "stdout",       "stdin",   "inotify",    "runtime",   "outdated",
                               "unresponsive", "failing", "stale_file", "leftover",  "orphan",
                               "duplicate",    "unshared"};
    static_assert(words.size() == static_cast<std::size_t>(Kind::unshared) + 1);
    return words.at(static_cast<std::size_t>(kind));
}

std::string_view word_for(Weight weight) {
    return weight == Weight::problem ? "problem" : "warning";
}

std::string heading_of(const Finding& finding, bool colour) {
    const auto word = finding.is_fixed ? "fixed" : word_for(finding.weight);
    const auto usual = finding.weight == Weight::problem ? Colour::red : Colour::yellow;
    return colour ? paint(word, finding.is_fixed ? Colour::green : usual) : std::string(word);
}

std::string paragraph_of(const Finding& finding, bool colour) {
    std::string about = finding.server;
    // A config's problem names its own place, and a leftover's record is of no interest.
    if (finding.kind == Kind::config || finding.kind == Kind::leftover) {
        about.clear();
    } else if (!finding.file.empty()) {
        about += (about.empty() ? "" : " in ") + finding.file;
    }
    auto text = fmt::format("{}: {}{}{}\n", heading_of(finding, colour), printable(about),
                            about.empty() ? "" : ": ", printable(finding.cause));
    for (const auto& line : finding.output) {
        text += fmt::format("  | {}\n", printable(line));
    }
    for (const auto& process : finding.processes) {
        text += fmt::format("  pid {}, {} old, {}: {}\n", process.pid, format_duration(process.age),
                            format_size(process.memory), printable(process.command));
    }
    return text + (finding.is_fixed ? "" : fmt::format("  fix: {}\n", printable(finding.fix)));
}

Strings all_printable(Strings texts) {
    std::ranges::transform(texts, texts.begin(), printable);
    return texts;
}

json::Value as_json(const Finding& finding) {
    auto processes = json::Value::array();
    for (const auto& process : finding.processes) {
        processes.push_back({{"pid", process.pid},
                             {"ageMs", process.age / 1ms},
                             {"memoryBytes", process.memory},
                             {"command", process.command}});
    }
    return {{"kind", word_for(finding.kind)},
            {"severity", word_for(finding.weight)},
            {"text", printable(finding.cause)},
            {"mend", printable(finding.fix)},
            {"server", json::or_null(printable(finding.server))},
            {"file", json::or_null(printable(finding.file))},
            {"output", all_printable(finding.output)},
            {"processes", processes},
            {"savingBytes", finding.saving},
            {"fixed", finding.is_fixed}};
}

Findings problems_first(const Findings& findings) {
    Findings sorted;
    for (const Weight weight : {Weight::problem, Weight::warning}) {
        std::ranges::copy_if(findings, std::back_inserter(sorted),
                             [&](const Finding& finding) { return finding.weight == weight; });
    }
    return sorted;
}

}  // namespace

Finding finding_of(Kind kind, Weight weight, Failure failure, std::string_view usual_fix) {
    return {kind, weight, std::move(failure.cause),
            failure.fix.empty() ? std::string(usual_fix) : std::move(failure.fix)};
}

void append(Findings& findings, Findings more) {
    std::ranges::move(more, std::back_inserter(findings));
}

std::size_t Report::count(Weight weight) const {
    return std::ranges::count_if(findings, [&](const Finding& finding) {
        return finding.weight == weight && !finding.is_fixed;
    });
}

std::string Report::text(bool colour) const {
    std::string lines;
    for (const auto& file : files) {
        lines += fmt::format("examined {}\n", printable(file));
    }
    for (const ProbeRow& row : probes) {
        const auto about =
            printable(row.file.empty() ? row.server : row.server + " in " + row.file);
        if (row.answer) {
            lines +=
                fmt::format("probed {}: answered in {}\n", about, format_duration(*row.answer));
        } else if (!row.skipped.empty()) {
            lines += fmt::format("skipped {}: {}\n", about, row.skipped);
        }
    }
    lines += lines.empty() ? "" : "\n";
    for (const Finding& finding : problems_first(findings)) {
        lines += paragraph_of(finding, colour) + "\n";
    }
    if (const auto beyond = reach.text(); !beyond.empty()) {
        lines += beyond + "\n";
    }
    if (servers > 0 && !files.empty() && !has_lazy_server && reach.hooked.empty()) {
        lines += fmt::format(
            "tip: after mcpvisor adopt --all --lazy, a server has no process until it is called.\n"
            "  That doesn't suit {}.\n\n",
            config::unfit_for_lazy);
    }
    return lines +
           fmt::format("{}{}: {}, {}\n", counted(servers, "server"),
                       servers > 0 && files.empty() ? "" : " in " + counted(files.size(), "file"),
                       counted(count(Weight::problem), "problem"),
                       counted(count(Weight::warning), "warning"));
}

std::string Report::json() const {
    auto rows = json::Value::array();
    for (const ProbeRow& row : probes) {
        rows.push_back({{"server", printable(row.server)},
                        {"file", json::or_null(printable(row.file))},
                        {"skipped", json::or_null(printable(row.skipped))},
                        {"answerMs", row.answer ? json::Value(*row.answer / 1ms) : json::Value()}});
    }
    auto objects = json::Value::array();
    for (const Finding& finding : problems_first(findings)) {
        objects.push_back(as_json(finding));
    }
    return json::write({{"problems", count(Weight::problem)},
                        {"warnings", count(Weight::warning)},
                        {"files", all_printable(files)},
                        {"probes", rows},
                        {"findings", objects},
                        {"unsupervised", reach.json()}}) +
           "\n";
}

}  // namespace mcpvisor::doctor
