#pragma once

#include "relay_fixture.hpp"

namespace mcpvisor::testing {

inline const std::string both_tools =
    "{'tools':[{'name':'read','annotations':{'readOnlyHint':true}},{'name':'write'}]}";

struct Window : UnwatchedBench {
    Window() {
        settings.lazy = true;
        relay.reconfigure(false, now);
    }

    void open() {
        client("'id':0,'method':'initialize','params':{'v':1}");
        if (relay.machine().has_process()) {
            greet();
        }
        client("'method':'notifications/initialized'");
    }
    std::string list() {
        forget();
        client("'id':'l','method':'tools/list'");
        return heard();
    }
    void call(const std::string& tool) {
        client("'id':'c','method':'tools/call','params':{'name':'" + tool + "'}");
    }
    void announce(const std::string& tools) {
        server("'method':'notifications/tools/list_changed'");
        reply(tools);
    }
    bool is_up() const { return relay.machine().is_serving(); }
};

/// An earlier window has left a profile.
struct Later : Window {
    Later() {
        Window first;
        first.store.cache = store.cache;
        first.open();
        first.reply(both_tools);
    }
};

}  // namespace mcpvisor::testing
