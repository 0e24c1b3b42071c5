#include "mcpvisor/control/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::control {
namespace {

/// In one pass, since there may be hundreds.
Listing listing_of(std::string_view row) {
    Listing listing;
    json::Cursor cursor(row);
    cursor.object([&](std::string_view key) {
        const auto value = cursor.value();
        if (key == "id") {
            listing.id = json::unquote(value);
        } else if (key == "name") {
            listing.name = json::unquote(value);
        } else if (key == "workspace") {
            listing.workspace = json::unquote(value);
        }
    });
    return listing;
}

}  // namespace

Survey::Survey(Answers statuses, const Warn& warn) : is_whole(keep_results(statuses, warn)) {
    for (const Answer& status : statuses) {
        for (const auto row : json::elements(json::member(status.body, "servers"))) {
            rows.push_back({listing_of(row), std::string(row), status.socket});
        }
        const auto selves = json::elements(json::member(status.body, "supervisors"));
        supervisors.push_back({status.pid, std::string(selves.empty() ? "{}" : selves.front())});
    }
}

Survey::Rows Survey::choose(const std::string& target, const std::string& folder) const {
    if (supervisors.empty() && !is_whole) {
        throw Error(fmt::format("no mcpvisor answered, so nothing is known of '{}'", target),
                    ExitStatus::no_supervisor);
    }
    if (supervisors.empty()) {
        throw Error(fmt::format("no mcpvisor is running, so neither is '{}'", target),
                    "start it with mcpvisor run, start or serve", ExitStatus::no_supervisor);
    }
    return choose_rows(rows, target, folder);
}

Request::IsEnough has_target(std::string target, std::string folder) {
    // No other supervisor can have a nearer one than that in the caller's own folder.
    const auto is_meant = [target = std::move(target),
                           folder = std::move(folder)](std::string_view row) {
        const auto [id, name, workspace] = listing_of(row);
        return id == target || (name == target && workspace == folder);
    };
    return [is_meant](std::string_view status) {
        return std::ranges::any_of(json::elements(json::member(status, "servers")), is_meant);
    };
}

Survey survey(Client& client, const std::string& target) {
    const auto is_enough = target.empty() ? nullptr : has_target(target, io::working_folder());
    return {client.ask_all("status", is_enough), client.options().warn};
}

FailedStarts failures_beside(const Strings& rows, const Environment& environment) {
    auto failures = telemetry::read_failures(environment);
    for (const auto& row : failures.empty() ? Strings{} : rows) {
        const Listing listing = listing_of(row);
        const auto state = json::unquote(json::member(row, "state"));
        // A process that is up for one client says nothing of its failure for another.
        std::erase_if(failures, [&](const telemetry::FailedStart& failed) {
            const bool is_trying =
                failed.id == listing.id && (state == "starting" || state == "stopping");
            return failed.name == listing.name && failed.workspace == listing.workspace &&
                   (is_trying || state == "failed" || state == "backoff");
        });
    }
    return failures;
}

std::map<std::string, std::string> params_for(const Survey::Rows& rows, std::string_view params) {
    std::map<std::string, Strings> ids;
    for (const auto& row : rows) {
        ids[row.socket].push_back(row.listing.id);
    }
    std::map<std::string, std::string> all;
    for (const auto& [socket, theirs] : ids) {
        all.emplace(socket, json::with(params, {"id"}, json::write(theirs)));
    }
    return all;
}

}  // namespace mcpvisor::control
