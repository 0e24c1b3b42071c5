#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/watch/verdict.hpp"
#include "mirror.hpp"
#include "peer.hpp"

namespace mcpvisor::http {

/// What each server's tools want mirrored, for as long as the process that said so runs unchanged.
class MirrorCache {
public:
    explicit MirrorCache(const std::list<supervisor::Server>& servers) : servers_(servers) {}

    const MirroredArguments* find(supervisor::Server& server) const;
    void store(supervisor::Server& server, const supervisor::Instance& source,
               MirroredArguments arguments);
    void forget(const supervisor::Server& server) { entries_.erase(&server); }

private:
    struct Entry {
        std::string instance;
        Generation generation;
        watch::Epoch files;
        MirroredArguments arguments;
    };

    const std::list<supervisor::Server>& servers_;
    std::map<const supervisor::Server*, Entry> entries_;
};

/// One request of the modern era, as a session of its own. Hanging up closes the session, and
/// that cancels the request.
///
/// A tool call waits for a `tools/list` of ours unless the cache already vouches for its
/// headers. So none is refused on old knowledge.
class Call final : public Peer {
public:
    Call(supervisor::Server& server, MirrorCache& cache, wire::Connection& connection,
         wire::Request request, io::Callback closed);

    void start();

private:
    void deliver(const routing::Delivery& delivery) override;
    std::size_t queued() const override;
    void release(Ending ending) override;

    void list_tools(std::string_view cursor);
    void take_tools();
    void forward();
    void offer(std::string_view message, routing::StreamId stream);
    void end(wire::Status status, Pieces message);
    void end(const Refusal& refusal);

    MirrorCache& mirror_cache_;
    wire::Connection* connection_;  ///< until the response ends
    wire::Request request_;         ///< until it is forwarded
    mcp::Message message_;
    MirroredArguments arguments_;
    std::string page_;
    bool has_server_failed_ = false;  ///< so that page is our own error
    std::size_t pages_ = 0;
    io::Task take_tools_;
    io::Task close_;
};

}  // namespace mcpvisor::http
