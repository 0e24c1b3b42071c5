#include "mcpvisor/supervisor/understudy.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/supervisor/server.hpp"

namespace mcpvisor::supervisor {
namespace {

constexpr Duration time_between_looks = 20ms;
/// Some servers never answer for them.
constexpr Duration time_for_templates = 1s;
constexpr std::string_view list_id = R"("list")";

/// What a client whose probe is refused goes on to send, as far as the probe tells.
std::string hello_after(const mcp::Message& probe) {
    auto hello = mcp::own_hello();
    for (const auto& [field, key] :
         {std::pair{"capabilities", mcp::meta::capabilities}, {"clientInfo", mcp::meta::client}}) {
        if (const auto value = json::member(probe.meta, key); !value.empty()) {
            hello = json::with(hello, {"params", field}, value);
        }
    }
    return hello;
}

/// Most clients that have roots give their folder. The profile is only for those that do.
std::string likely_roots(std::string_view hello, std::string_view workspace) {
    Strings roots;
    if (!json::find(hello, {"params", "capabilities", "roots"}).empty()) {
        roots.push_back(json::object({{"uri", json::quote(path::to_uri(workspace))}}));
    }
    return json::object({{"roots", json::array(roots)}});
}

bool is_yet_to_list(const policy::InstanceStatus& status, Instant now) {
    return status.is_unlisted && now - time_for_templates < status.listed_at;
}

Instant deadline_for(const policy::InstanceStatus& status, Instant now) {
    return status.has_process ? std::min(now + Understudy::longest_stay,
                                         status.launched_at + Understudy::longest_start)
                              : now + Understudy::longest_start;
}

}  // namespace

bool Understudy::is_needed(const Instance& instance, Instant now) {
    const auto status = instance.status();
    return is_yet_to_list(status, now) && !status.usage.is_retired &&
           now < deadline_for(status, now) && !instance.opening().empty();
}

Understudy::Understudy(Server& server, Instance& instance, std::string opening,
                       std::unique_ptr<policy::ProfileStore::Turn> turn, io::Callback done)
    : opening_(std::move(opening)),
      deadline_(deadline_for(instance.status(), server.loop().now())),
      turn_(std::move(turn)),
      done_(std::move(done)),
      session_(server, *this, server.workspace()),
      next_look_(session_.scope(), [this] { look(); }) {
    session_.counted = Session::Counted::fully;
    session_.attach(instance);
    next_look_.set_after(0s);
}

void Understudy::deliver(const routing::Delivery& delivery) {
    heard_.push_back(concatenate(delivery.pieces));
    next_look_.set_after(0s);
}

void Understudy::on_closed(Reason /*reason*/) {
    done_();
}

void Understudy::look() {
    const bool may_go_on = !turn_ || turn_->renew();
    next_look_.set_after(time_between_looks);
    if (!std::exchange(has_opened_, true)) {
        send(opening_);
    }
    for (const auto& text : std::exchange(heard_, {})) {
        if (session_.is_open()) {
            take(mcp::scan(text));
        }
    }
    if (is_done()) {
        return;
    }
    const Instant now = session_.scope().now();
    const auto status = session_.instance()->status();
    const bool is_over = status.generation
                             ? !is_yet_to_list(status, now)
                             : has_listed_ && !status.awaits_check && !status.is_checking;
    if (is_over || !may_go_on || status.usage.clients > 1 || now >= deadline_) {
        session_.close(Reason::unused);
    }
}

void Understudy::take(const mcp::Message& message) {
    if (message.is_request() && message.method == mcp::Method::list_roots) {
        send(mcp::result(message.id, likely_roots(opening_, session_.server()->workspace())));
    } else if (message.is_request()) {
        send(mcp::own_error(message.id, "the client has left"));
    } else if (message.id == list_id) {
        has_listed_ = true;
    } else if (message.kind == mcp::Message::Kind::response) {
        take_greeting(message);
    }
}

void Understudy::take_greeting(const mcp::Message& answer) {
    const auto opening = mcp::scan(opening_);
    const bool is_probe = opening.method == mcp::Method::discover;
    if (answer.is_error && is_probe) {
        send(opening_ = hello_after(opening));
        return;
    }
    if (answer.is_error) {
        session_.close(Reason::unused);
        return;
    }
    const Server& server = *session_.server();
    Instance& instance = *session_.instance();
    instance.claim(server.signature_of(opening, server.workspace(), Session::Kind::conversation));
    // A list fixes the modern era, or shows whether a sleeper's profile will do. Otherwise it could
    // only be taken for a request under other roots.
    const bool lists = is_probe || !instance.status().has_process;
    if (!is_probe) {
        send(mcp::notification(mcp::Method::initialized));
    }
    if (lists) {
        send(mcp::request(list_id, mcp::Method::list_tools,
                          is_probe ? json::object({{"_meta", opening.meta}}) : "{}"));
    }
}

}  // namespace mcpvisor::supervisor
