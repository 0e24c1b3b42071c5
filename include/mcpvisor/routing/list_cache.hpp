#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/method.hpp"
#include "mcpvisor/routing/server_link.hpp"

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

/// The server's lists, as it last gave them to us. It fetches one only when one of its readers
/// wants it: `ListChanges`, `ProfileRecorder`, `WarmUp` or `DevTools`.
class ListCache {
public:
    /// How much of a list a reader wants. Of a list with more, only the digest is kept.
    struct Limit {
        std::size_t pages;
        std::size_t bytes;
    };
    static constexpr Limit digest_of_one_page{.pages = 1, .bytes = 0};

    struct Fetched {
        const mcp::ListKind& kind;
        const List& list;  ///< with no pages, if an answer was lost
        std::size_t bytes;
        // The requests for its pages:
        CallId first;
        CallId last;
    };

    class Reader {
    public:
        virtual void on_launch() {}
        /// Whether it is too early to go by this list. No reader then hears of it, and its fetch
        /// lasts until `retry`.
        virtual bool withholds(const Fetched& /*fetched*/, Instant /*now*/) { return false; }
        /// A fetch has ended, whichever reader began it.
        virtual void on_fetched(const Fetched& /*fetched*/, Instant /*now*/) {}
        /// A session's own request for a page has been answered.
        virtual void on_listed(const mcp::ListKind& /*kind*/, const Call& /*call*/,
                               const mcp::Message& /*answer*/) {}
        /// The server says that the list has changed.
        virtual void on_announced(const mcp::ListKind& /*kind*/) {}

    protected:
        ~Reader() = default;
    };

    explicit ListCache(ServerLink& server) : server_(server) {}

    // For readers

    void add(Reader& reader) { readers_.push_back(&reader); }
    void remove(Reader& reader) { std::erase(readers_, &reader); }

    /// It outlasts the process that gave it.
    const List& latest(const mcp::ListKind& kind) const { return latest_[kind.index()]; }
    /// Takes stored lists for the latest.
    void seed(const PerList<List>& lists) { latest_ = lists; }

    /// Asks for a list, page by page. A fetch that is under way serves, unless it is outdated.
    void fetch(const mcp::ListKind& kind, Limit limit);
    void outdate_fetch(const mcp::ListKind& kind) { fetches_[kind.index()].is_outdated = true; }
    /// Asks again for the lists that were withheld.
    void retry();
    bool has_withheld() const { return std::ranges::any_of(fetches_, &Fetch::is_withheld); }
    bool is_fetching(const mcp::ListKind& kind) const {
        return static_cast<bool>(fetches_[kind.index()].awaited);
    }
    bool awaits_first_page(const mcp::ListKind& kind) const {
        const Fetch& fetch = fetches_[kind.index()];
        return fetch.awaited && fetch.pages.empty() && !fetch.is_withheld;
    }

    // From the process

    void launched();
    /// To any request for a list.
    void note_answer(const Call& call, const mcp::Message& answer, Instant now);
    /// Any request that won't be answered.
    void note_lost(const Call& call, Instant now);
    void note_announcement(const mcp::ListKind& kind);

private:
    struct Fetch {
        Limit limit{};
        CallId first{};
        CallId awaited{};
        std::vector<Answer> pages{};
        std::size_t bytes = 0;
        bool is_outdated = false;
        bool is_withheld = false;
    };

    void finish(const mcp::ListKind& kind, Instant now);

    ServerLink& server_;
    std::vector<Reader*> readers_;
    PerList<List> latest_;
    PerList<Fetch> fetches_;
};

}  // namespace mcpvisor::routing
