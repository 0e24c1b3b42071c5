#include "mcpvisor/telemetry/usage.hpp"

#include <chrono>
#include <map>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/telemetry/log.hpp"

namespace mcpvisor::telemetry {
namespace {

using policy::UsageRow;

/// Another format gets another, so that releases can run side by side.
constexpr std::string_view sheet_ending = ".v1";
constexpr std::size_t date_length = 10;
constexpr Duration time_between_opens = 1min;

/// They sort as the days do.
std::string date_of(WallTime time) {
    return format_time(time).substr(0, date_length);
}

std::string first_date(WallTime now) {
    return date_of(now - policy::usage_period + 24h);
}

std::string usage_folder(const std::string& state_folder) {
    return path::join(state_folder, "usage");
}

bool is_sheet(std::string_view name) {
    return name.size() == date_length + sheet_ending.size() && name.ends_with(sheet_ending);
}

void remove_old_sheets(const std::string& folder, WallTime now) {
    for (const auto& name : io::list_folder(folder)) {
        if (is_sheet(name) && name < first_date(now)) {
            io::remove_file(path::join(folder, name));
        }
    }
}

}  // namespace

void UsageCounter::keep_in(const std::string& state_folder) {
    folder_ = state_folder.empty() ? "" : usage_folder(state_folder);
}

void UsageCounter::add(const policy::Tally& more, WallTime now) {
    if (!sheet_ || !sheet_->is_in_place()) {
        until_ = {};
    }
    store(more, now);
}

void UsageCounter::store(const policy::Tally& more, WallTime now) {
    const auto try_to_add = [&] {
        return !sheet_ || sheet_->use([&](auto words) { return row_.add(words, more); });
    };
    if (is_on() && (now < from_ || now >= until_ || !try_to_add())) {
        open(now);
        try_to_add();
    }
}

void UsageCounter::open(WallTime now) {
    const auto file = path::join(folder_, date_of(now).append(sheet_ending));
    if (!io::link_status_of(file) && !io::make_folders(folder_)) {
        remove_old_sheets(folder_, now);
    }
    from_ = std::chrono::floor<std::chrono::days>(now);
    until_ = from_ + 24h;
    sheet_.emplace(file, UsageRow::sheet_size);
    if (!sheet_->use([&](auto words) { return row_.claim(words); })) {
        sheet_.reset();
        until_ = std::min(until_, now + time_between_opens);
    }
}

UsageReport read_usage(const Strings& state_folders, WallTime now) {
    std::multimap<std::string, std::string> files;
    UsageReport report;
    for (const auto& state_folder : state_folders) {
        const auto folder = usage_folder(state_folder);
        remove_old_sheets(folder, now);
        std::error_code error;
        for (const auto& name : io::list_folder(folder, error)) {
            if (name >= first_date(now) && name.substr(0, date_length) <= date_of(now)) {
                files.emplace(name, path::join(folder, name));
            }
        }
        if (error && error != std::errc::no_such_file_or_directory) {
            report.unread.push_back(folder);
        }
    }
    for (const auto& [name, file] : files) {
        const auto bytes = io::read_file(file, UsageRow::sheet_size * sizeof(std::uint64_t));
        if (!is_sheet(name) || !bytes || !policy::add_sheet(report.servers, *bytes)) {
            report.unread.push_back(file);
        }
        if (report.first_day.empty() && !report.servers.empty()) {
            report.first_day = name.substr(0, date_length);
        }
    }
    return report;
}

}  // namespace mcpvisor::telemetry
