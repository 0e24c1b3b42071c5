#include "mcpvisor/policy/usage_sheet.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/routing/list_cache.hpp"

namespace mcpvisor::policy {
namespace sheet_format {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The words of a row. Its name takes all the rest.
enum Column : std::uint8_t { key, sessions, awake, calls, starts, last_call, tools, bytes, name };

constexpr std::size_t word_size = sizeof(std::uint64_t);
constexpr std::size_t row_size = UsageRow::width * word_size;
constexpr std::size_t name_size = row_size - (name * word_size);
constexpr std::string_view heading = "mcpvuse1";
/// No true count or time is larger, and none that is smaller overflows.
constexpr std::uint64_t largest = 9'000'000'000'000;

/// Zeros follow the text.
std::uint64_t word_in(std::string_view text, std::size_t index) {
    std::uint64_t word = 0;
    const auto part = text.substr(std::min(text.size(), index * word_size), word_size);
    std::memcpy(&word, part.data(), part.size());
    return word;
}

std::string_view unpadded(std::string_view text) {
    return text.substr(0, text.find_last_not_of('\0') + 1);
}

std::uint64_t key_for(std::string_view server) {
    return static_cast<std::uint64_t>(digest_of(server)) | 1U;
}

bool add_row(Tallies& tallies, std::string_view row) {
    const auto server = unpadded(row.substr(name * word_size));
    if (word_in(row, key) != key_for(server)) {
        return server.empty();  // free, or just being claimed
    }
    for (std::size_t column = sessions; column < name; ++column) {
        if (word_in(row, column) > largest) {
            return false;
        }
    }
    Tally& tally = tallies[std::string(server)];
    tally.sessions += word_in(row, sessions);
    tally.awake += word_in(row, awake);
    tally.calls += word_in(row, calls);
    tally.starts += word_in(row, starts);
    const std::chrono::milliseconds called(word_in(row, last_call));
    tally.last_call = std::max(tally.last_call, WallTime(called));
    if (word_in(row, bytes) > 0) {
        tally.list = {word_in(row, tools), word_in(row, bytes)};
    }
    return true;
}

}  // namespace
}  // namespace sheet_format

UsageRow::UsageRow(std::string_view name)
    : name_(sheet_format::unpadded(shorten(name, sheet_format::name_size - 4))),
      key_(sheet_format::key_for(name_)) {}

bool UsageRow::claim(Sheet sheet) {
    using namespace sheet_format;
    const std::uint64_t mark = word_in(heading, 0);
    if (const std::uint64_t found = sheet[0].exchange(mark); found != 0 && found != mark) {
        std::ranges::fill(sheet.subspan(1), 0U);  // or rubbish could take up every row
    }
    for (place_ = width; place_ < sheet.size(); place_ += width) {
        const auto row = sheet.subspan(place_, width);
        if (std::uint64_t found = 0;
            row[key].compare_exchange_strong(found, key_) || found == key_) {
            // Everyone writes it, since the first may have been killed before it could.
            for (std::size_t column = name; column < width; ++column) {
                row[column] = word_in(name_, column - name);
            }
            return true;
        }
    }
    place_ = 0;
    return false;
}

bool UsageRow::add(Sheet sheet, const Tally& more) const {
    using namespace sheet_format;
    const auto row = sheet.subspan(place_, width);
    if (row[key] != key_) {
        return false;
    }
    const auto raise = [&](Column column, std::uint64_t by) {
        if (by > 0) {
            row[column].fetch_add(by, std::memory_order_relaxed);
        }
    };
    // Ahead of the count, so that no reader sees a call without a time.
    if (more.calls > 0) {
        row[last_call].store(more.last_call.time_since_epoch() / 1ms, std::memory_order_relaxed);
    }
    raise(sessions, more.sessions);
    raise(awake, more.awake);
    raise(calls, more.calls);
    raise(starts, more.starts);
    if (more.list.bytes > 0) {
        row[tools] = more.list.tools;
        row[bytes] = more.list.bytes;
    }
    return true;
}

bool add_sheet(Tallies& tallies, std::string_view bytes) {
    using sheet_format::row_size;
    if (!bytes.starts_with(sheet_format::heading)) {
        return sheet_format::unpadded(bytes).empty();  // it is just being made
    }
    bool is_whole = bytes.size() == UsageRow::sheet_size * sheet_format::word_size;
    for (std::size_t start = row_size; start + row_size <= bytes.size(); start += row_size) {
        is_whole &= sheet_format::add_row(tallies, bytes.substr(start, row_size));
    }
    return is_whole;
}

bool is_use(const mcp::Message& request) {
    using enum mcp::Method;
    return request.fault == mcp::Message::Fault::none &&
           (request.method == call_tool || request.method == read_resource ||
            (request.method == other && json::unquote(request.method_name) == "prompts/get"));
}

void ListGauge::note_request(const mcp::Message& request) {
    const bool goes_on = routing::asks_for_later_page(request.text);
    lacks_start_ = goes_on && (lacks_start_ || so_far_.bytes == 0);
    if (!goes_on) {
        so_far_ = {};
    }
}

ListSize ListGauge::note_answer(std::string_view answer) {
    const auto result = json::member(answer, "result");
    const auto tools = json::member(result, "tools");
    if (lacks_start_ || !tools.starts_with('[')) {
        return {};
    }
    so_far_.tools += json::elements(tools).size();
    so_far_.bytes += tools.size();
    return routing::next_cursor(result).empty() ? std::exchange(so_far_, {}) : ListSize{};
}

}  // namespace mcpvisor::policy
