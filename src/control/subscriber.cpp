#include "mcpvisor/control/subscriber.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <utility>
#include <vector>

#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::control {

void Subscriber::add(Caller caller) {
    auto name = std::to_string(caller.descriptor());
    callers_.emplace(std::move(name), std::move(caller));
}

bool Subscriber::take_turn(Caller& caller) {
    constexpr int lines_a_turn = 256;
    for (int count = 0; count < lines_a_turn; ++count) {
        const auto line = caller.next_line(in(0s));
        if (!line) {
            return false;
        }
        if (const auto message = mcp::scan(*line); message.method_name == R"("dropped")") {
            warn_(fmt::format("{} lines were dropped, as they weren't read in time",
                              json::member(message.body, "count")));
        } else {
            take_(message);
        }
    }
    return true;
}

bool Subscriber::take_some(int timeout_ms) {
    std::vector<pollfd> watched{{io::standard_output, 0, 0}};
    for (auto entry = callers_.begin(); entry != callers_.end();) {
        try {
            timeout_ms = take_turn(entry->second) ? 0 : timeout_ms;
            watched.push_back({entry++->second.descriptor(), POLLIN, 0});
        } catch (const HungUp&) {
            entry = callers_.erase(entry);
            timeout_ms = 0;
        }
    }
    poll(watched.data(), static_cast<nfds_t>(watched.size()), timeout_ms);
    return watched.front().revents == 0;
}

void Subscriber::until_all_are_gone() {
    while (!callers_.empty() && take_some(-1)) {
    }
    warn_(callers_.empty() ? "its supervisor has ended" : "");
}

void Subscriber::join_all(const Runtime& runtime, const Subscribe& subscribe,
                          std::string_view notice) {
    constexpr int look_interval_ms = 100;
    bool is_late = false;
    do {
        for (const auto& socket : runtime.sockets()) {
            auto caller = callers_.contains(socket) ? std::nullopt : Runtime::find(socket, true);
            try {
                if (caller) {
                    subscribe(*caller, is_late);
                }
            } catch (const Error& error) {
                warn_(error.what());
            }
            if (caller) {
                callers_.emplace(socket, std::move(*caller));
            }
        }
        if (!std::exchange(is_late, true)) {
            warn_(callers_.empty() ? "no mcpvisor is running; waiting for one" : notice);
        }
    } while (take_some(look_interval_ms));
}

}  // namespace mcpvisor::control
