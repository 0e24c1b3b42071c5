#include "status_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;

constexpr std::size_t state_column = 1;

Colour colour_of(std::string_view state) {
    if (state == "ready" || state == "asleep") {
        return Colour::green;
    }
    if (state == "failed" || state == "backoff" || state == "unresponsive") {
        return Colour::red;
    }
    return state == "stopped" ? Colour::faint : Colour::yellow;
}

/// In a terminal's cells, of which a CJK character takes two. fmt tells that only by its padding.
std::size_t width_of(std::string_view text) {
    const auto padding = fmt::format("{:{}}", text, text.size()).size() - text.size();
    return text.size() - padding;
}

std::string cut_to(std::string_view text, std::size_t width) {
    constexpr std::size_t longest_character = 4;
    std::size_t bytes = std::min(text.size(), width) * longest_character;
    while (width_of(shorten(text, bytes)) > width) {
        --bytes;
    }
    return shorten(text, bytes);
}

}  // namespace

std::string lay_out(const std::vector<Strings>& table, bool colour, std::size_t widest) {
    std::vector<std::size_t> widths(table.front().size());
    for (const auto& row : table) {
        std::ranges::transform(
            row, widths, widths.begin(),
            [](const auto& cell, std::size_t width) { return std::max(width_of(cell), width); });
    }
    std::string text;
    for (const auto& row : table) {
        std::string line;
        std::size_t left = widest;
        for (std::size_t column = 0; column < row.size() && left > 0; ++column) {
            if (widths[column] > left && column + 1 < row.size()) {
                break;  // half a number is worse than none
            }
            const auto cell = cut_to(row[column], left);
            const bool is_painted = colour && column == state_column && &row != &table.front();
            line += is_painted ? paint(cell, colour_of(cell)) : cell;
            line.append(widths[column] - width_of(cell) + 2, ' ');
            left -= std::min(left, widths[column] + 2);
        }
        text.append(trim(line)).append("\n");
    }
    return text;
}

std::string notes_of(const Fields& row) {
    Strings notes;
    if (const auto url = row.text("url")) {
        notes.push_back(*url);
    }
    if (const auto problem = row.text("problem")) {
        notes.push_back(problem->substr(0, problem->find('\n')));
    }
    if (row.flag("debugged").value_or(false)) {
        notes.emplace_back("under a debugger: it may be at a breakpoint, and no timeout ends it");
    }
    if (const auto why = row.text("checkFailure")) {
        notes.push_back("last check failed: it " + shorten(*why, 100));
    } else if (const Fields stop(row.raw("lastStop"));
               stop.text("reason").value_or("idle") != "idle") {
        notes.push_back("last stop: " + shorten(stop.text("text").value_or(""), 100));
        if (const auto line = stop.text("output")) {
            notes.back() += ": " + shorten(*line, 160);
        }
    }
    if (const Fields release(row.raw("release")); const auto why = release.text("problem")) {
        notes.push_back(fmt::format("stays with {}, as {}", release.text("version").value_or(""),
                                    shorten(*why, 100)));
    }
    if (const auto wait = row.number("nextTryMs")) {
        notes.push_back("next try in " + format_duration(std::chrono::milliseconds(*wait)));
    }
    if (const auto why = row.text("notShared")) {
        notes.push_back("not shared: " + *why);
    }
    if (const auto why = row.text("notAsleep")) {
        notes.push_back("not asleep: " + *why);
    }
    return printable(join(notes, "; "));
}

std::string state_of(const Fields& row) {
    for (const auto* condition : {"building", "unresponsive", "asleep"}) {
        if (row.flag(condition).value_or(false)) {
            return condition;
        }
    }
    return row.text("state").value_or("");
}

std::string memory_of(const Fields& row) {
    const auto bytes = row.number("pssBytes");
    return bytes ? format_size(*bytes) : "-";
}

std::string count_of(const Fields& row, std::string_view key) {
    const auto count = row.number(key);
    return count ? std::to_string(*count) : "-";
}

std::string total_of(const StatusRows& rows) {
    std::uint64_t total = 0;
    for (const auto& row : rows) {
        total += Fields(row.json).number("pssBytes").value_or(0);
    }
    return fmt::format("{}, {} in all", counted(rows.size(), "server"), format_size(total));
}

void sort_rows(StatusRows& rows) {
    std::ranges::sort(rows, {}, [](const control::Survey::Row& row) {
        return std::tie(row.listing.workspace, row.listing.name, row.listing.id);
    });
}

std::string clients_of(const Fields& row) {
    Strings names;
    for (const auto client : json::elements(row.raw("clients"))) {
        auto name = shorten(printable(Fields(client).text("name").value_or("")), 24);
        if (!name.empty() && !includes(names, name)) {
            names.push_back(std::move(name));
        }
    }
    return names.empty() ? "-" : list_some(names, 2);
}

Strings texts_of(const StatusRows& rows) {
    Strings texts;
    std::ranges::transform(rows, std::back_inserter(texts), &control::Survey::Row::json);
    return texts;
}

}  // namespace mcpvisor::cli
