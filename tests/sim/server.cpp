#include "server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::sim {
namespace {

using mcp::Method;
using Kind = mcp::Message::Kind;

std::string tag(std::string_view listen) {
    return json::object({{mcp::meta::subscription, listen}});
}

}  // namespace

std::string Edition::tools(bool has_late, bool has_unlocked) const {
    return fmt::format(
        R"([{{"name":"look","of":[{},{},{}],"annotations":{{"readOnlyHint":true}}}},)"
        R"({{"name":"write"}}{}{}])",
        code, token, roots, has_late ? R"(,{"name":"late"})" : "",
        has_unlocked ? R"(,{"name":"unlocked"})" : "");
}

std::optional<Edition> Edition::of(std::string_view tools) {
    const auto all = json::elements(tools);
    const auto parts = json::elements(all.empty() ? "" : json::member(all.front(), "of"));
    const auto part = [&](std::size_t at) { return parse_integer<unsigned>(parts.at(at)).value(); };
    return parts.empty() ? std::nullopt : std::optional(Edition{part(0), part(1), part(2)});
}

Server::Server(World& world, Files& files, mcp::Era era, unsigned token, Code code,
               std::function<void(std::string)> say)
    : world_(world),
      files_(files),
      era_(era),
      token_(token),
      code_(code),
      say_(std::move(say)),
      writes_data_(world.fault(6)),
      makes_tasks_(world.has_floods && world.one_in(2)),
      ignores_unsubscribes_(world.has_floods && world.one_in(2)) {}

void Server::admit(const mcp::Message& message) {
    require(message.fault == mcp::Message::Fault::none, "protocol", "the server was sent junk");
    admit_in_era(message);
    if (Errand* errand = world_.errand_of(message); errand != nullptr && message.is_request()) {
        admit_errand(*errand);
    }
}

void Server::admit_in_era(const mcp::Message& message) {
    const Method method = message.method;
    const bool is_first = !std::exchange(is_addressed_, true);
    if (era_ == mcp::Era::modern) {
        require(!is_first || method == Method::discover, "replay", "no greeting came first");
        const bool describes_itself = !json::member(message.meta, mcp::meta::version).empty();
        require(describes_itself || method == Method::discover ||
                    (is_era_fixed_ && !message.is_request()),
                "replay", "a bare message would turn a modern server legacy");
        is_era_fixed_ |= method != Method::discover;
    } else if (method == Method::initialize) {
        require(!is_welcoming_, "replay", "a second handshake");
    } else if (method == Method::initialized) {
        require((is_welcoming_ || is_excused_) && !std::exchange(is_initialized_, true), "replay",
                "initialized came early, or twice");
    } else {
        const bool is_probe = method == Method::ping || method == Method::discover;
        require(is_initialized_ || (!is_first && is_probe), "replay",
                "a message came before the handshake was through");
    }
}

void Server::admit_errand(Errand& errand) {
    errand.is_with_process = true;
    require(errand.is_open, "one answer", "a request was sent on after its end");
    require(errand.method != Method::call_tool || ++errand.runs == 1, "runs once",
            "a tool call was sent twice");

    if (mcp::is_call(errand.method)) {
        first_call_ = std::min(first_call_, world_.now);
        last_call_ = world_.now;
        took_stateful_call_ |= errand.is_stateful();
    }

    const bool is_list = errand.method == Method::list_tools;
    const bool is_excused = files_.was_away_since(errand.arrived) ||
                            (is_list && (errand.is_echo || errand.is_behind_call ||
                                         files_.was_unbuildable_since(errand.arrived)));
    const bool is_fresh =
        code_[0] >= errand.needs[0] &&
        (code_[1] >= errand.needs[1] || files_.was_gone_unseen_since(errand.arrived));
    require(is_fresh || is_excused || !(is_list || mcp::is_call(errand.method)), "fresh code",
            "a request went to code older than the last write before it");
}

void Server::take(const mcp::Message& message) {
    if (message.is_request()) {
        take_request(message);
    } else if (message.kind == Kind::response) {
        take_response(message);
    } else if (message.method == Method::cancelled) {
        listens_.erase(std::string(json::member(message.body, "requestId")));
    } else if (message.method == Method::initialized || message.method == Method::roots_changed) {
        ask_for_roots();
    }
}

void Server::take_request(const mcp::Message& message) {
    const std::string id(message.id);
    std::string result = json::object({{"n", json::member(message.body, "n")}});
    switch (message.method) {
    case Method::initialize:
    case Method::discover:
        set_up();
        if (writes_data_) {
            files_.write_data();
        }
        if (message.method == Method::discover && world_.habits.ignores_discovery) {
            return;
        }
        if (message.era() != era_ || world_.fault(30)) {
            // With `dev`, its client is told that all is well, and goes on.
            is_excused_ = world_.settings.dev;
            say_(mcp::error(id, mcp::ErrorCode::internal, "not today"));
            return;
        }
        is_welcoming_ = true;
        say_(mcp::result(id, greeting));
        return;
    case Method::listen:
        require(listens_.insert(id).second, "replay", "a listen was sent twice");
        say_(mcp::notification(
            Method::acknowledged,
            json::object({{"notifications", R"({"toolsListChanged":true})"}, {"_meta", tag(id)}})));
        return;
    case Method::call_tool: take_call(message); return;
    case Method::list_tools:
        if (world_.fault(20)) {
            has_withheld_tools_ = true;
            say_(world_.one_in(2) ? mcp::error(id, mcp::ErrorCode::internal, "no list today")
                                  : mcp::result(id, json::with(result, {"tools"}, "[]")));
            return;
        }
        result = json::with(result, {"tools"}, edition().tools(has_late_tool_, has_unlocked_));
        has_listed_ = true;
        lists_owed_.insert(id);
        break;
    case Method::list_resources: result = R"({"resources":[]})"; break;
    case Method::subscribe: subscriptions_.insert(json::unquote(message.uri)); break;
    case Method::unsubscribe:
        subscriptions_.erase(json::unquote(message.uri));
        if (ignores_unsubscribes_ && world_.errand_of(message) == nullptr) {
            return;
        }
        break;
    case Method::set_level: level_ = json::unquote(json::member(message.body, "level")); break;
    default: break;
    }
    answer(id, result);
}

void Server::set_up() {
    if (!std::exchange(is_set_up_, true) && world_.habits.has_late_tool) {
        world_.at(world_.now + 1ms * world_.below(3000), [this] {
            has_late_tool_ = true;
            announce();
        });
    }
}

void Server::ask_for_roots() {
    if (world_.habits.heeds_roots) {
        say_(mcp::request(R"("roots)" + std::to_string(next_ask_++) + '"', Method::list_roots, {}));
    }
}

void Server::announce() {
    announced_at_ = is_initialized_ || !listens_.empty() ? world_.now : never;
    if (is_initialized_) {
        say_(mcp::notification(Method::tools_changed));
    }
    for (const auto& id : listens_) {
        say_(mcp::notification(Method::tools_changed, json::object({{"_meta", tag(id)}})));
    }
}

void Server::take_call(const mcp::Message& message) {
    if (message.name == R"("late")" && !has_late_tool_) {
        say_(mcp::error(message.id, mcp::ErrorCode::invalid_params, "no such tool"));
        return;
    }
    if (message.name == R"("write")" && world_.habits.unlocks_a_tool &&
        !std::exchange(has_unlocked_, true)) {
        announce();
    }
    size_ += world_.fault(4) ? 4 * mib : 0;
    if (job_began_ == never && world_.fault(4)) {
        job_began_ = world_.now;
        job_ends_ = world_.now + 1s * world_.below(60);
    }
    const auto errand = json::member(message.body, "n");
    if (writes_data_ && world_.is_stormy) {
        files_.write_data();
    }
    if (const auto token = json::member(message.meta, mcp::meta::progress_token); !token.empty()) {
        const auto report =
            [this, text = mcp::notification(
                       Method::progress, json::object({{"progressToken", token}, {"n", errand}}))] {
                say_(text);
            };
        world_.fault(3) ? world_.within(20s, report) : report();
    }
    if (era_ == mcp::Era::legacy && world_.one_in(3)) {
        const bool floods = world_.has_floods && world_.fault(6);
        for (unsigned left = floods ? world_.flood_size() : 1; left > 0; --left) {
            ask(errand);
        }
    }
    if (makes_tasks_ && world_.is_stormy && !world_.one_in(4)) {
        begin_task(message);
        return;
    }
    const auto padding = std::string(world_.fault(20) ? world_.settings.max_message : 0, 'x');
    answer(std::string(message.id),
           json::object({{"n", errand}, {"content", "[]"}, {"text", json::quote(padding)}}));
}

std::vector<ProcessUse> Server::processes() const {
    std::vector<ProcessUse> tree{{.pid = 1}};
    if (job_began_ != never) {
        const Duration age = world_.now - job_began_;
        const Duration work = std::min(world_.now, job_ends_) - job_began_;
        tree.push_back({.pid = 2, .age = age, .cpu = work + (age / 200)});
    }
    return tree;
}

void Server::ask(std::string_view errand) {
    const auto id = std::to_string(next_ask_++);
    asks_.emplace(id, errand);
    say_(mcp::request(id, Method::elicit,
                      json::object({{"n", errand}, {"elicitationId", json::quote(id)}})));
}

/// A task is named after its call's id, which shows its age.
void Server::begin_task(const mcp::Message& message) {
    const auto errand = json::member(message.body, "n");
    const auto state = [&](std::string_view status) {
        return json::object({{"taskId", json::quote(message.id)}, {"status", json::quote(status)}});
    };
    const bool ends_in_silence = world_.one_in(3);
    const auto task = json::with(state("working"), {"ttl"}, ends_in_silence ? "25000" : "null");
    say_(mcp::result(message.id, json::object({{"n", errand}, {"task", task}})));
    if (!ends_in_silence) {
        world_.within(20s, [this, done = mcp::notification(Method::task_status,
                                                           state("completed"))] { say_(done); });
    }
    task_reports_.push_back(mcp::notification(
        Method::progress,
        json::object({{"progressToken", json::member(message.meta, mcp::meta::progress_token)},
                      {"n", errand}})));
    // Which of these get through shows which tasks are remembered.
    if (world_.one_in(8)) {
        std::ranges::for_each(task_reports_, say_);
    }
}

void Server::take_response(const mcp::Message& message) {
    if (message.id.starts_with(R"("roots)")) {
        for (const auto root : json::elements(json::member(message.body, "roots"))) {
            const auto number = parse_integer<unsigned>(json::unquote(json::member(root, "uri")));
            if (std::exchange(roots_, number.value()) != number) {
                announce();
            }
        }
        return;
    }
    const auto ask = asks_.extract(std::string(message.id));
    require(!ask.empty() && (message.is_error || json::member(message.body, "n") == ask.mapped()),
            "routing", "the server got the answer to a question that it hadn't asked");
}

/// It heeds no cancellation, so some answers are late.
void Server::answer(const std::string& id, const std::string& result) {
    const auto text = mcp::result(world_.one_in(8) ? id + ".0" : id, result);
    const auto reply = [this, id, text] {
        lists_owed_.erase(id);
        say_(text);
    };
    if (world_.fault(20)) {
        world_.at(world_.now + 30s, reply);  // past every limit on a call
        return;
    }
    world_.within(world_.fault(3) ? 40s : 50ms, reply);
    if (world_.fault(10)) {
        world_.within(5s, reply);
    }
}

void Server::say_goodbye() {
    for (const auto& id : std::exchange(listens_, {})) {
        say_(world_.one_in(2) ? mcp::result(id, json::object({{"_meta", tag(id)}}))
                              : mcp::cancellation(id, "bye"));
    }
}

}  // namespace mcpvisor::sim
