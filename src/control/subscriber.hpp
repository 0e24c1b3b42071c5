#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/control/client.hpp"
#include "mcpvisor/platform/file_events.hpp"

namespace mcpvisor::control {

/// Sends a `Client`'s subscriptions to each supervisor whose socket appears in the runtime folder.
class Subscriber final : platform::FileEvents::Listener, Pinned {
public:
    explicit Subscriber(Client& client) : client_(client) { renew_watch(); }
    ~Subscriber() { set_watch(std::nullopt); }

    void add(std::string method, const std::string& params, Client::Then then) {
        auto request = client_.question(method, params);
        request.subscribes = true;
        for (const auto& [socket, same] : request.params) {
            subscribed_.insert(socket);
        }
        subscriptions_[std::move(method)] = params;
        client_.send(std::move(request), [this, then = std::move(then)](Answers answers) {
            forget_unreached(answers);
            look_later();  // one of them may have started while we waited for the rest
            then(std::move(answers));
        });
    }

    /// Sends the subscriptions to each supervisor that has started since.
    void catch_up(const Strings& sockets) {
        for (const auto& socket : sockets) {
            if (subscriptions_.empty() || !subscribed_.insert(socket).second) {
                continue;
            }
            for (const auto& [method, params] : subscriptions_) {
                // Its first events were over before we could ask for them.
                const bool is_for_events = method == "events/subscribe";
                const auto asked = is_for_events ? json::with(params, {"recent"}, "true") : params;
                client_.send({.method = method, .params = {{socket, asked}}, .subscribes = true},
                             [this](Answers answers) { pass_on_recent(std::move(answers)); });
            }
        }
    }

    /// Its connection has ended, and a successor may have taken its name already.
    void forget(const std::string& socket) {
        if (subscribed_.erase(socket) > 0) {
            look_later();
        }
    }

private:
    void pass_on_recent(Answers answers) {
        forget_unreached(answers);
        keep_results(answers, client_.options().warn);
        for (const Answer& answer : answers) {
            for (const auto event : json::elements(json::member(answer.body, "recent"))) {
                client_.on_notification(answer.socket, mcp::scan(notification("event", event)));
            }
        }
    }

    /// A socket that nobody took the call on is tried again at the next look.
    void forget_unreached(const Answers& answers) {
        for (const Answer& answer : answers) {
            if (answer.is_unheard() || answer.outcome == Answer::Outcome::busy) {
                subscribed_.erase(answer.socket);
            }
        }
    }

    /// A folder that is removed tells of its own end only when the last socket in it has closed, so
    /// each change to a socket is followed by a second look.
    void on_file_event(const platform::FileEvent& event) override {
        if (event.name.empty() || event.name.ends_with(Runtime::socket_suffix)) {
            look_.schedule();
            look_later();
        }
    }
    void on_events_lost() override { look_.schedule(); }

    void look() {
        renew_watch();
        catch_up(client_.runtime().sockets());
    }
    void look_later() { next_look_.set_by(scope_.now() + client_.options().look_interval); }

    /// The folder may have been made anew.
    void renew_watch() {
        const auto added =
            file_events_.queue()->add(client_.runtime().folder(), watch::Interest::names);
        set_watch(added.error != 0 ? std::nullopt : std::optional(added.id));
        if (!watch_) {
            look_later();
        }
    }

    void set_watch(std::optional<platform::WatchId> current) {
        if (watch_ && watch_ != current) {
            file_events_.unsubscribe(*watch_, *this);
        }
        if (current && watch_ != current) {
            file_events_.subscribe(*current, *this);
        }
        watch_ = current;
    }

    Client& client_;
    io::Scope scope_ = client_.scope();
    std::map<std::string, std::string> subscriptions_;  ///< params, by method
    std::set<std::string> subscribed_;                  ///< the sockets that have been sent them
    platform::FileEvents file_events_{scope_.loop()};
    std::optional<platform::WatchId> watch_;
    io::Task look_{scope_, [this] { look(); }};
    io::Timer next_look_{scope_, [this] { look_.schedule(); }};
};

}  // namespace mcpvisor::control
