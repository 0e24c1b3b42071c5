#pragma once

#include <cstdint>

#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Lists the tools of a release that runs for the first time, so that an upgrade can be told by
/// what it has changed.
class ReleaseTools final : routing::ListCache::Reader, Pinned {
public:
    ReleaseTools(routing::Router& router, Host& host) : router_(router), host_(host) {
        router_.lists.add(*this);
    }
    ~ReleaseTools() { router_.lists.remove(*this); }

    void note_answer() { step_ = host_.releases().wants_tools() ? Step::wanted : Step::none; }

    void settle() {
        if (step_ != Step::wanted || !router_.handshake.is_settled() ||
            !router_.server.takes_messages()) {
            return;
        }
        if (router_.handshake.offers(routing::tool_list)) {
            step_ = Step::asked;
            router_.lists.fetch(routing::tool_list, routing::Profile::largest_list);
        } else {
            conclude({});
        }
    }

private:
    void on_launch() override { step_ = Step::none; }

    void on_fetched(const routing::ListCache::Fetched& fetched, Instant /*now*/) override {
        const routing::List& list = fetched.list;
        if (step_ != Step::asked || &fetched.kind != &routing::tool_list || !list.digest() ||
            list.has_failed()) {
            return;
        }
        ToolDigests tools;
        for (const auto tool : list.items()) {
            tools[json::unquote(json::member(tool, "name"))] = digest_of(json::canonical(tool));
        }
        conclude(tools);
    }

    void conclude(const ToolDigests& tools) {
        step_ = Step::none;
        host_.releases().note_tools(tools);
    }

    routing::Router& router_;
    Host& host_;
    enum class Step : std::uint8_t { none, wanted, asked } step_ = Step::none;
};

}  // namespace mcpvisor::policy
