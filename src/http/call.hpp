#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/watch/verdict.hpp"
#include "mirror.hpp"
#include "peer.hpp"
#include "post.hpp"

namespace mcpvisor::http {

/// What each server's tools want mirrored, for as long as the process that said so runs unchanged.
/// It is learnt by listing the tools as a client does, since a call is checked against its headers
/// before it has a session or a process.
class MirrorCache {
public:
    explicit MirrorCache(const std::list<supervisor::Server>& servers) : servers_(servers) {}

    const MirroredArguments* find(supervisor::Server& server) const {
        server.catch_up();
        const auto found = entries_.find(&server);
        if (found == entries_.end()) {
            return nullptr;
        }
        const Entry& entry = found->second;
        const auto is_source = [&](const supervisor::Instance& instance) {
            return instance.id() == entry.instance && !instance.is_retired() &&
                   instance.status().generation == entry.generation &&
                   instance.status().state == lifecycle::State::ready;
        };
        const bool holds = entry.files == server.watcher().verdict().seen &&
                           std::ranges::any_of(server.instances(), is_source);
        return holds ? &entry.arguments : nullptr;
    }

    void store(supervisor::Server& server, const supervisor::Instance& source,
               MirroredArguments arguments) {
        std::erase_if(entries_, [&](const auto& entry) {
            return std::ranges::none_of(servers_,
                                        [&](const auto& living) { return &living == entry.first; });
        });
        entries_[&server] = {source.id(), source.status().generation,
                             server.watcher().verdict().seen, std::move(arguments)};
    }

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
         wire::Request request, io::Callback closed)
        : Peer(server, supervisor::Session::Kind::one_request, std::move(closed)),
          mirror_cache_(cache),
          connection_(&connection),
          request_(std::move(request)),
          message_(mcp::scan(request_.body)),
          take_tools_(scope(), [this] { take_tools(); }),
          close_(scope(), [this] { close(Reason::end_of_input); }) {}

    void start() {
        note_carrier(request_);
        attend(*connection_, [this] {
            connection_ = nullptr;
            close(Reason::disconnected);
        });
        if (message_.method == mcp::Method::list_tools) {
            mirror_cache_.forget(server());  // this client may be about to know more than we do
        }
        if (message_.method != mcp::Method::call_tool) {
            forward();
            return;
        }
        const auto* known = mirror_cache_.find(server());
        known != nullptr && !known->check(request_, message_) ? forward() : list_tools({});
    }

private:
    static constexpr routing::StreamId theirs{1};
    static constexpr routing::StreamId ours{2};
    /// A list that goes on beyond this is going in circles.
    static constexpr std::size_t most_pages = 1000;

    void deliver(const routing::Delivery& delivery) override {
        if (connection_ == nullptr) {
            return;
        }
        if (delivery.stream == ours && delivery.is_final) {
            page_ = concatenate(delivery.pieces);
            has_server_failed_ = delivery.outcome.kind == routing::Outcome::Kind::server_failed;
            take_tools_.schedule();
        } else if (delivery.stream == theirs && delivery.is_final) {
            end(status_for(error_in(delivery.pieces)), delivery.pieces);
        } else if (delivery.stream == theirs) {
            connection_->send_event("message", delivery.pieces);
        }
    }

    std::size_t queued() const override {
        return connection_ != nullptr ? connection_->queued() : 0;
    }

    void release(Ending ending) override {
        if (connection_ != nullptr && !message_.id.empty()) {
            end(unavailable("the server was stopped before this call was sent to it", message_.id));
        } else if (connection_ != nullptr) {
            (std::exchange(connection_, nullptr)->*ending)();
        }
    }

    void list_tools(std::string_view cursor) {
        using namespace mcp::meta;
        const auto meta = json::object({{version, json::member(message_.meta, version)},
                                        {capabilities, json::member(message_.meta, capabilities)},
                                        {client, json::member(message_.meta, client)}});
        // Under the call's own id, so that an answer made in the server's stead can stand for both.
        offer(mcp::request(message_.id, mcp::Method::list_tools,
                           json::object({{"cursor", cursor}, {"_meta", meta}})),
              ours);
    }

    void take_tools() {
        if (connection_ == nullptr) {
            return;
        }
        const auto text = std::exchange(page_, {});
        const auto page = mcp::scan(text);
        if (session().instance() == nullptr) {
            const std::string_view answer = text;
            end(status_for(error_in({&answer, 1})), {&answer, 1});
            return;
        }
        if (has_server_failed_) {
            // The server can't be had, and the call would only wait as long again to learn that.
            end({wire::Status::ok,
                 mcp::failure(message_.id, mcp::Method::call_tool, mcp::Era::modern,
                              json::unquote(json::member(page.body, "message")))});
            return;
        }
        arguments_.learn(page.body);
        const auto cursor = json::member(page.body, "nextCursor");
        if (cursor.starts_with('"') && ++pages_ < most_pages) {
            list_tools(cursor);
            return;
        }
        const auto mismatch = arguments_.check(request_, message_);
        if (!page.is_error) {
            mirror_cache_.store(server(), *session().instance(), std::move(arguments_));
        }
        mismatch ? end(*mismatch) : forward();
    }

    void forward() {
        message_ = {};
        offer(std::exchange(request_, {}).body, theirs);
    }

    void offer(std::string_view message, routing::StreamId stream) {
        if (!session().receive({message}, stream) && connection_ != nullptr) {
            end(overloaded());
        }
    }

    void end(wire::Status status, Pieces message) {
        close_.schedule();  // ahead of the connection's next request
        conclude(*std::exchange(connection_, nullptr), status, message);
    }

    void end(const Refusal& refusal) {
        close_.schedule();
        refuse(*std::exchange(connection_, nullptr), refusal);
    }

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
