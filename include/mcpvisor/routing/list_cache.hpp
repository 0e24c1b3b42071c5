#pragma once

#include <cstddef>
#include <vector>

#include "mcpvisor/routing/list.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// The server's lists, as it last gave them to us. It alone asks the server for them, and only when
/// one of its readers wants one: `ListChanges`, `ProfileRecorder` or `DevTools`.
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
        // The requests for its pages:
        CallId first;
        CallId last;
    };

    class Reader {
    public:
        virtual void on_launch() {}
        /// A fetch has ended, whichever reader began it.
        virtual void on_fetched(const Fetched& fetched, Instant now) = 0;
        /// A session's own request for a page has been answered.
        virtual void on_listed(const mcp::ListKind& kind, const Call& call,
                               const mcp::Message& answer) = 0;
        /// The server says that the list has changed.
        virtual void on_announced(const mcp::ListKind& kind) = 0;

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
    bool is_fetching(const mcp::ListKind& kind) const {
        return static_cast<bool>(fetches_[kind.index()].awaited);
    }
    bool awaits_first_page(const mcp::ListKind& kind) const {
        return is_fetching(kind) && fetches_[kind.index()].pages.empty();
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
    };

    void finish(const mcp::ListKind& kind, Instant now);

    ServerLink& server_;
    std::vector<Reader*> readers_;
    PerList<List> latest_;
    PerList<Fetch> fetches_;
};

}  // namespace mcpvisor::routing
