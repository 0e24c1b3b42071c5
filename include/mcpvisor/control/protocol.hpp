#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json.hpp"

// The words of the control protocol, for both of its ends. mcpvisor-control(7) describes it.
namespace mcpvisor::control {

/// It rises only for a change that an older peer would misread. Methods and fields are added
/// freely.
inline constexpr unsigned protocol_version = 1;
inline constexpr std::size_t longest_request = 4 * mib;

// Our own error codes are the CLI's exit statuses. These two need telling apart.
inline constexpr mcp::ErrorCode not_permitted{3};
inline constexpr mcp::ErrorCode leaving{5};

/// An error with a JSON-RPC code of its own.
class Refusal : public Error {
public:
    Refusal(mcp::ErrorCode code, const std::string& cause, const std::string& fix = {})
        : Error(cause, fix), code_(code) {}
    mcp::ErrorCode code() const { return code_; }

private:
    mcp::ErrorCode code_;
};

/// The supervisor has closed the connection, or is about to.
class HungUp : public Error {
public:
    using Error::Error;
    explicit HungUp(Pid supervisor);
};

/// A supervisor understood a request, and it failed.
class Denied : public Error {
public:
    using Error::Error;
};

// Ids, params and results are JSON text.

/// A `nonce` is JSON, and stands at the top, where even the outline of a long line keeps it.
std::string notification(std::string_view method, std::string_view params,
                         std::string_view nonce = {});
std::string error_reply(std::string_view id, const Error& error);
/// The opposite of `error_reply`, from the `error` member.
[[noreturn]] void throw_error(std::string_view error);

/// The text with U+FFFD for each byte that isn't UTF-8; nothing if it has none.
std::optional<std::string> as_utf8(std::string_view text);
/// As `Fields::duration` reads it: "1500ms".
std::string text_of(Duration duration);

/// Typed access to a JSON object. An absent or null member gives nothing; one of the wrong type
/// throws a `Refusal` that names it.
class Fields {
public:
    explicit Fields(std::string_view object) : object_(object) {}

    std::string_view raw(std::string_view key) const;
    std::optional<std::string> text(std::string_view key) const;
    /// Made clean. A relative one is taken from `folder`, and is refused if that is empty.
    std::optional<std::string> path(std::string_view key, std::string_view folder = {}) const;
    std::optional<bool> flag(std::string_view key) const;
    std::optional<std::uint64_t> number(std::string_view key) const;
    std::optional<Duration> duration(std::string_view key) const;
    /// A single string counts as a list of one.
    Strings texts(std::string_view key) const;
    std::optional<Environment> environment(std::string_view key) const;

private:
    std::string_view object_;
};

/// A row of `status`, as far as naming it goes.
struct Listing {
    std::string id;
    std::string name;
    std::string workspace;
};

/// The rows that a caller in `folder` means by `target`. An id means one. A name means all that
/// have it in the nearest workspace around the caller, else in the only workspace that has it.
/// Throws an `Error` that suggests a name, or lists the ids to choose from.
std::vector<std::size_t> choose(std::span<const Listing> listings, const std::string& target,
                                const std::string& folder);

/// The same, of rows that have a `listing` each.
template <typename Row>
std::vector<Row> choose_rows(const std::vector<Row>& rows, const std::string& target,
                             const std::string& folder) {
    std::vector<Listing> listings;
    std::ranges::transform(rows, std::back_inserter(listings), &Row::listing);
    std::vector<Row> chosen;
    for (const auto index : choose(listings, target, folder)) {
        chosen.push_back(rows[index]);
    }
    return chosen;
}

}  // namespace mcpvisor::control
