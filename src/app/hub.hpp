#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/control/client.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::app {

/// `rpc --all`: makes the daemon and every `run`, also those that start later, look like one
/// supervisor. What only the daemon can do goes to the daemon.
class Hub : Pinned {
public:
    struct Handlers {
        /// An empty line stands for the answer that a notification doesn't get.
        std::function<void(std::string_view line)> send;
        io::Callback daemon_gone;
    };

    Hub(control::Client& client, Handlers handlers)
        : client_(client), handlers_(std::move(handlers)) {
        client.on_notification = [this](const auto& socket, const auto& message) {
            pass_on(socket, message);
        };
        client.on_gone = [this](const auto& socket) { part_with(socket); };
    }

    void take(const mcp::Line& line) {
        const auto message = mcp::scan(line.text);
        const bool is_sound = message.fault == mcp::Message::Fault::none;
        const Asked asked{std::string(message.id.empty() && !is_sound ? "null" : message.id),
                          json::unquote(message.method_name), std::string(message.body)};
        ++owed_;
        try {
            if (!is_sound || line.is_outline || asked.method.empty()) {
                using enum mcp::ErrorCode;
                throw control::Refusal(
                    message.fault == mcp::Message::Fault::not_json ? parse : invalid_request,
                    "send one JSON-RPC request on each line, of at most 4 MiB");
            }
            if (!asked.params.empty() && !asked.params.starts_with('{')) {
                throw control::Refusal(mcp::ErrorCode::invalid_params, "params must be an object");
            }
            if (owed_ > most_owed) {
                throw Error("too many commands are waiting on this connection");
            }
            dispatch(asked);
        } catch (const Error& error) {
            answer(asked, control::error_reply("0", error));
        }
    }

    /// Requests that it has yet to answer.
    std::size_t owed() const { return owed_; }

private:
    struct Asked {
        std::string id;
        std::string method;
        std::string params;
    };

    static constexpr std::size_t most_owed = 1024;

    /// The results as one, with each of their lists joined.
    static std::string merged(const Strings& results) {
        std::string all = results.empty() ? "{}" : results.front();
        for (const std::string_view key : {"supervisors", "servers", "recent"}) {
            Strings items;
            for (const auto& result : results) {
                const auto some = json::elements(json::member(result, key));
                items.insert(items.end(), some.begin(), some.end());
            }
            all = results.size() < 2 || items.empty() ? all
                                                      : json::with(all, {key}, json::array(items));
        }
        return all;
    }

    /// A supervisor's own error goes on as it is.
    static std::string failure_reply(const control::Answer& answer) {
        try {
            std::rethrow_exception(answer.failure);
        } catch (const Error& error) {
            const auto reply = control::error_reply("0", error);
            return answer.body.empty() ? reply : json::with(reply, {"error"}, answer.body);
        }
    }

    void pass_on(const std::string& socket, const mcp::Message& notification) {
        if (notification.method_name == R"("server/added")") {
            servers_[socket].emplace(notification.body);
        } else if (notification.method_name == R"("server/removed")") {
            servers_[socket].erase(std::string(notification.body));
        }
        handlers_.send(notification.text);
    }

    void part_with(const std::string& socket) {
        for (const auto& server : servers_[socket]) {
            handlers_.send(control::notification("server/removed", server));
        }
        servers_.erase(socket);
        if (socket == client_.runtime().daemon_socket()) {
            handlers_.daemon_gone();
        }
    }

    void dispatch(const Asked& asked) {
        const auto& [id, method, params] = asked;
        const auto has = [&](std::string_view key) {
            return !control::Fields(asked.params).raw(key).empty();
        };
        const bool is_aimed = (has("name") || has("id")) && !has("file") && !has("files");
        if (method == "server/attach") {
            throw control::Refusal(mcp::ErrorCode::no_such_method,
                                   "server/attach takes a whole connection",
                                   "use mcpvisor connect, or plain rpc");
        }
        const auto merge_all = [this, asked](const control::Answers& answers) {
            merge(asked, answers, true);
        };
        if (method == "events/subscribe" || method == "traffic/subscribe") {
            client_.subscribe(method, params, merge_all);
        } else if (is_aimed && (method == "status" || method.starts_with("server/"))) {
            aim(asked);
        } else if (method == "status") {
            client_.send(client_.question(method, params), merge_all);
        } else {
            relay(asked, {{client_.runtime().daemon_socket(), params}});
        }
    }

    /// Sends a request to the supervisors that have its target.
    void aim(const Asked& asked) {
        const control::Fields params(asked.params);
        const auto ids = params.texts("id");
        const auto words = ids.empty() ? params.texts("name") : ids;
        const auto folder =
            io::real_disk().real_path(params.path("workspace").value_or(io::working_folder()));
        const auto then = [=, this](control::Answers statuses) {
            control::Survey::Rows rows;
            try {
                const control::Survey survey(std::move(statuses), client_.options().warn);
                for (const auto& word : words) {
                    std::ranges::move(survey.choose(word, folder), std::back_inserter(rows));
                }
            } catch (const Error& error) {
                // The daemon may have it in the user's config.
                if (asked.method != "server/start" || error.status() == ExitStatus::usage) {
                    answer(asked, control::error_reply("0", error));
                    return;
                }
            }
            auto chosen = control::params_for(rows, asked.params);
            if (chosen.empty()) {
                chosen.emplace(client_.runtime().daemon_socket(), asked.params);
            }
            relay(asked, std::move(chosen));
        };
        auto request = client_.question("status");
        request.is_enough =
            words.size() == 1 ? control::has_target(words.front(), folder) : nullptr;
        client_.send(std::move(request), then);
    }

    void relay(const Asked& asked, std::map<std::string, std::string> params) {
        const bool is_question = asked.method == "status";
        client_.send(
            {.method = asked.method,
             .params = std::move(params),
             .timeout = is_question ? std::optional(client_.options().patience) : std::nullopt,
             .is_question = is_question,
             .subscribes = json::member(asked.params, "follow") == "true"},
            [=, this](const control::Answers& answers) { merge(asked, answers, is_question); });
    }

    /// A command fails if it fails anywhere; a question to all is answered by those who can.
    void merge(const Asked& asked, const control::Answers& answers, bool is_question) {
        Strings results;
        for (const control::Answer& one : answers) {
            const bool is_needed = !is_question || answers.size() == 1 ||
                                   one.socket == client_.runtime().daemon_socket();
            if (!one.failure) {
                results.push_back(one.body);
            } else if (is_needed) {
                answer(asked, failure_reply(one));
                return;
            }
        }
        answer(asked, mcp::result("0", merged(results)));
    }

    void answer(const Asked& asked, std::string_view reply) {
        --owed_;
        handlers_.send(asked.id.empty() ? "" : json::with(reply, {"id"}, asked.id));
    }

    control::Client& client_;
    Handlers handlers_;
    /// The params of each `server/added` that still holds, by socket.
    std::map<std::string, std::set<std::string>> servers_;
    std::size_t owed_ = 0;
};

}  // namespace mcpvisor::app
