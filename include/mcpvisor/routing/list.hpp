#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/digest.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/method.hpp"

namespace mcpvisor::routing {

/// One bit, or one value, for each of `mcp::list_kinds`.
using Lists = std::bitset<mcp::list_kinds.size()>;
template <typename Value>
using PerList = std::array<Value, mcp::list_kinds.size()>;

inline constexpr const mcp::ListKind& tool_list = *mcp::list_kind_of(mcp::Method::list_tools);

/// What a server has answered, to be given again.
struct Answer {
    std::string body{};  ///< its result or error
    bool is_error = false;

    std::string to(std::string_view id) const;
};

/// One of a server's lists, as the pages that it came in. Copies share those.
class List {
public:
    /// One that isn't known.
    List() = default;
    List(const mcp::ListKind& kind, std::vector<Answer> pages);

    /// The one way to compare lists. Nothing unless it is known to its end.
    std::optional<Digest> digest() const { return digest_; }
    /// It can still be compared, and takes no memory.
    void drop_pages() { pages_.reset(); }

    std::span<const Answer> pages() const { return {pages_.get(), pages_ ? page_count_ : 0}; }
    /// Null if it isn't known. `cursor` is JSON, or empty for the first.
    const Answer* page(std::string_view cursor) const;
    std::vector<std::string_view> items() const;
    std::size_t bytes() const;

    /// It ends in an error that may pass, which the refusal of the whole method is not.
    bool has_failed() const;
    bool is_failed_or_empty() const;

private:
    const mcp::ListKind* kind_ = nullptr;
    std::shared_ptr<const Answer[]> pages_;  // NOLINT(*-avoid-c-arrays): one block, with its count
    std::size_t page_count_ = 0;
    std::optional<Digest> digest_;
};

/// What `List::digest` gives for a list of this one result. Nothing if more pages follow.
std::optional<Digest> digest_of_only_page(const mcp::ListKind& kind, std::string_view result);
bool has_items(const mcp::ListKind& kind, std::string_view result);
/// Where a list's answer says that it goes on; empty on its last page.
std::string_view next_cursor(std::string_view result);
/// Whether this request, as text, is for a page after the first.
bool asks_for_later_page(std::string_view request);

/// A list's items by name, so as to say what has changed in it.
class Catalog {
public:
    struct Changes {
        Strings added;
        Strings changed;
        Strings removed;
    };

    static std::string name_of(std::string_view item);

    void add(std::string_view item);
    Changes changes_since(const Catalog& before) const;
    bool operator==(const Catalog&) const = default;

private:
    std::map<std::string, Digest> items_;
};

}  // namespace mcpvisor::routing
