#include "client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::sim {

using mcp::Method;

constexpr std::string_view listen_for_tools = R"({"notifications":{"toolsListChanged":true}})";

Client::Client(World& world, Files& files, Instance& instance, SessionId id, bool is_guest)
    : world_(world),
      files_(files),
      instance_(instance),
      id_(id),
      name_(fmt::format("{} {}", is_guest ? "guest" : "client", id.value)),
      framer_(world.settings.max_message),
      has_string_ids_(world.one_in(3)),
      is_guest_(is_guest) {
    world_.trace(name_, "joins", instance_.name());
    instance_.join(*this);
    is_ready_ = instance_.era() == mcp::Era::modern;
    if (!is_ready_) {
        const bool has_roots = world_.habits.heeds_roots && !is_guest_;
        ask(Method::initialize, json::object({{"capabilities", has_roots ? with_roots : ""}}));
    } else if (world_.one_in(2)) {
        ask(Method::discover);
    }
}

void Client::ask_something() {
    const bool is_modern = instance_.era() == mcp::Era::modern;
    const unsigned choice = world_.below(is_guest_ ? 5 : 10);
    if (choice < 3) {
        call();
    } else if (choice < 5) {
        list();
    } else if (choice == 5) {
        ask(Method::read_resource);
    } else if (choice == 6 || setting_) {
        ask(is_modern ? Method::discover : Method::ping);
    } else if (is_modern) {
        listen();
    } else if (choice == 7) {
        setting_ = world_.errands.size();
        wish_ = world_.one_in(2) ? "debug" : "error";
        wants_debug_ = false;
        ask(Method::set_level, json::object({{"level", json::quote(wish_)}}));
    } else {
        setting_ = world_.errands.size();
        ask(subscriptions_.erase("file:///a") > 0 ? Method::unsubscribe : Method::subscribe,
            R"({"uri":"file:///a"})");
    }
}

void Client::list() {
    tools_.note_listing(world_.errands.size());
    ask(Method::list_tools);
}

void Client::listen() {
    if (instance_.era() == mcp::Era::modern && !is_guest_) {
        ask(Method::listen, std::string(listen_for_tools));
    }
}

void Client::tell_of_roots() {
    if (is_talking_ && is_ready_ && !is_guest_ && instance_.era() == mcp::Era::legacy) {
        instance_.sleep().note_call();
        instance_.note_stir();
        send(mcp::notification(Method::roots_changed));
    }
}

bool Client::needs_process() const {
    return std::ranges::any_of(
        open_, [&](std::size_t index) { return world_.errands.at(index).needs_process(); });
}

bool Client::can_ask() const {
    return is_ready_ && is_talking_ && !instance_.relay().sessions().is_crowded_by(id_);
}

void Client::flood(unsigned count) {
    const bool calls = is_guest_ || world_.one_in(2);
    for (unsigned left = count; left > 0 && can_ask(); --left) {
        if (calls) {
            call();
        } else if (instance_.era() == mcp::Era::modern) {
            listen();
        } else {
            ask(Method::subscribe, fmt::format(R"({{"uri":"file:///{}"}})", world_.errands.size()));
        }
    }
}

void Client::call() {
    last_call_ = world_.errands.size();
    last_call_succeeded_ = false;
    const auto padding = std::string(world_.fault(30) ? world_.settings.max_message : 0, 'x');
    std::string tool = world_.one_in(world_.stateful_odds) ? "write" : "look";
    if (tools_.has_late_one() && world_.is_stormy && !world_.one_in(4)) {
        tool = "late";
    }
    const bool has_dev = world_.settings.dev && !is_guest_;
    tool = has_dev && world_.fault(8) ? "mcpvisor_tools" : tool;
    auto params = json::object({{"name", json::quote(tool)}});
    if (has_dev && tool != "mcpvisor_tools" && world_.fault(3)) {
        params = json::object({{"name", R"("mcpvisor_call")"}, {"arguments", params}});
    }
    ask(Method::call_tool, json::with(params, {"text"}, json::quote(padding)), tool);
}

void Client::ask(Method method, std::string params, std::string tool) {
    const auto index = world_.errands.size();
    const auto number = std::to_string(next_id_++);
    const Errand& errand = world_.errands.emplace_back(Errand{
        .session = id_,
        .method = method,
        .id = has_string_ids_ ? json::quote(number) : number,
        .arrived = world_.now,
        .needs = files_.is_watched() ? files_.written() : Code{},
        .uri = method == Method::subscribe ? json::unquote(json::member(params, "uri")) : "",
        .tool = std::move(tool),
        .is_guests = is_guest_,
        .is_echo = !is_guest_ && world_.now - world_.last_announcement < 1s,
    });
    open_.insert(index);
    instance_.note_stir();
    if (errand.needs_process()) {
        instance_.sleep().note_call();
    }
    tools_.note_request(errand);
    // The first handshake is replayed to later processes, long after its errand has ended.
    if (method != Method::initialize) {
        params = json::with(params, {"n"}, std::to_string(index));
    }
    if (method == Method::call_tool) {
        params = json::with(params, {"_meta", "progressToken"}, errand.id);
    }
    if (instance_.era() == mcp::Era::modern) {
        params = json::with(params, {"_meta", mcp::meta::version}, R"("2026-07-28")");
    }
    const bool meets_check = instance_.relay().machine().is_checking();
    const auto launches = instance_.launches();
    send(mcp::request(errand.id, method, params), routing::StreamId{index + 1});
    if (meets_check && instance_.launches() == launches && !errand.needs_process()) {
        instance_.sleep().check_unhindered(errand);
    }
}

void Client::send(std::string line, routing::StreamId stream) {
    world_.trace(name_, ">", line);
    line += world_.one_in(8) ? "\r\n" : "\n";
    if (stream) {
        world_.errands.at(stream.value - 1).size = line.size() - 1;
    }
    files_.look();
    const std::string_view whole = line;
    const auto cut = world_.below(line.size());
    for (auto bytes : {whole.substr(0, cut), whole.substr(cut)}) {
        while (const auto framed = framer_.next(bytes)) {
            instance_.relay().sessions().receive(id_, *framed, stream, world_.now);
        }
    }
    instance_.settle();
}

void Client::cancel() {
    if (open_.empty()) {
        return;
    }
    const auto index = *std::next(open_.begin(), world_.below(open_.size()));
    Errand& errand = world_.errands.at(index);
    errand.is_cancelled = true;
    send(mcp::cancellation(errand.id, "never mind"));
    require(!errand.is_open, "nothing grows", "a cancelled request is still open");
}

void Client::babble() {
    ++junk_unanswered_;
    send(world_.one_in(2) ? "hello" : R"({"jsonrpc":"2.0","method":)");
    require(junk_unanswered_ == 0, "one answer", "junk got no error");
}

void Client::stall() {
    stalled_until_ = world_.now + world_.up_to(60s);
}

void Client::finish() {
    if (std::exchange(is_talking_, false)) {
        world_.trace(name_, "closes its input");
        finish_due_ = world_.now + world_.settings.drain_timeout;
        while (!questions_.empty()) {
            drop_question(questions_.begin()->first);
        }
        instance_.relay().sessions().finish(id_, world_.now);
        instance_.settle();
    }
}

void Client::leave(std::string_view why) {
    if (std::exchange(has_left_, true)) {
        return;
    }
    world_.trace(name_, "leaves");
    is_talking_ = false;
    for (const auto index : open_) {
        Errand& errand = world_.errands.at(index);
        errand.is_cancelled |= why.empty() || errand.is_acknowledged;
    }
    instance_.leave(*this, why);
    require(open_.empty(), "one answer", "a session ended with a request open");
}

void Client::hear(const std::string& text, routing::StreamId stream, bool is_final) {
    world_.trace(name_, "<", text.empty() ? "(no answer)" : text);
    const auto message = mcp::scan(text);
    require(text.empty() || message.fault == mcp::Message::Fault::none, "protocol",
            "a client was sent junk");
    if (is_final && !stream) {
        require(junk_unanswered_-- > 0 && message.is_error, "one answer", "an answer to nothing");
    } else if (is_final) {
        take_answer(stream.value - 1, message);
    } else if (message.is_request()) {
        take_question(message);
    } else {
        take_notification(message, stream);
    }
}

void Client::take_answer(std::size_t index, const mcp::Message& message) {
    require(open_.erase(index) == 1, "one answer", "a second answer, or another client's");
    Errand& errand = world_.errands.at(index);
    errand.is_open = false;
    errand.ended = world_.now;
    require(message.text.empty() == errand.is_cancelled, "one answer",
            "a request was dropped, or answered after its cancellation");
    if (errand.method == Method::listen) {
        require(errand.is_cancelled || !errand.is_acknowledged, "session stays", "a listen ended");
        tools_.set_hearing(listens() > 0);
        tools_.forget();
    }
    setting_ = setting_ == index ? std::nullopt : setting_;
    if (errand.is_cancelled) {
        return;
    }
    if (world_.settings.dev && errand.method == Method::call_tool) {
        instance_.sleep()
            .note_use();  // though the server may have seen only a request for its tools
    }
    const Errand* answered = world_.errand_of(message);
    require(message.id == errand.id && (answered == nullptr || answered == &errand), "routing",
            "an answer to another request");
    if (!message.is_error && !message.is_tool_error) {
        take_success(index, message);
    } else if (errand.method == Method::initialize) {
        world_.within(1s, [this] { leave(); });
    } else if (contains(message.body, "too many")) {
        load().check_refusal(errand, message.body);
        if (errand.needs_process()) {
            instance_.sleep().note_use();  // though the server has seen nothing of it
        }
    } else {
        errand.has_failed = true;
        take_failure(errand, message);
    }
}

void Client::take_failure(const Errand& errand, const mcp::Message& message) {
    const std::string_view ending = instance_.relay().status().last_ending;
    if (contains(message.body, "callTimeout")) {
        require(mcp::is_call(errand.method) && errand.is_with_process &&
                    world_.now - errand.heard_at >= *world_.settings.call_timeout,
                "call timeout", "a request was given up before its time");
        require(errand.questions == 0, "call timeout",
                "a call that awaits its client was given up");
    } else if (errand.method == Method::list_tools && contains(message.body, "no list today")) {
        require(errand.is_with_process, "lazy", "a list that had failed was replayed");
    } else if (contains(message.body, "no such tool")) {
        tools_.check_refusal(errand);
    } else if (errand.method == Method::call_tool && errand.is_with_process && !ending.empty() &&
               contains(message.body, ending)) {
        losses_.note_told();
    }
}

void Client::take_success(std::size_t index, const mcp::Message& message) {
    const Errand& errand = world_.errands.at(index);
    switch (errand.method) {
    case Method::initialize:
        world_.within(50ms, [this, hears = !is_guest_ && contains(message.body, "listChanged")] {
            if (is_talking_) {
                is_ready_ = true;
                tools_.set_hearing(hears);
                send(mcp::notification(Method::initialized));
            }
        });
        break;
    case Method::call_tool:
        last_call_succeeded_ |= index == last_call_;
        if (errand.tool == "mcpvisor_tools") {
            tools_.check_latest(errand, message);
        } else if (message.task.empty()) {
            losses_.check_result(contains(message.body, "was restarted"));
        } else {
            take_task(errand, message.task);
        }
        break;
    case Method::list_tools: tools_.take(index, message); break;
    case Method::subscribe: subscriptions_.insert(errand.uri); break;
    case Method::set_level: wants_debug_ = wish_ == "debug"; break;
    default: break;
    }
}

void Client::take_task(const Errand& errand, std::string_view task) {
    const std::string id(json::member(task, "taskId"));
    instance_.tasks().add(id, errand);
    if (const auto ttl = parse_integer<unsigned>(json::member(task, "ttl"))) {
        world_.at(world_.now + std::chrono::milliseconds(*ttl),
                  [this, id] { instance_.tasks().finish(id); });
    }
}

void Client::take_question(const mcp::Message& message) {
    if (message.method == Method::list_roots) {
        take_roots_question(std::string(message.id));
        return;
    }
    Errand* cause = world_.errand_of(message);
    require(!is_guest_, "routing", "a question for a guest");
    const bool is_forgotten = world_.now - routing::CancelledCalls::longest_silence >= cause->ended;
    // A client with a call in flight is asked though a guest has one too.
    require(cause->session == id_ || is_forgotten || (cause->is_guests && !open_.empty()),
            "routing", "another client's question");
    const std::string id(message.id);
    questions_.emplace(id, cause);
    cause->questions += cause->session == id_ ? 1 : 0;
    const auto reply = mcp::result(id, message.body);
    const Duration thought = world_.fault(8) ? 12s : world_.up_to(5s);
    world_.at(std::max(stalled_until_, world_.now + thought), [this, id, reply] {
        drop_question(id);
        if (is_talking_) {
            send(reply);
        }
    });
}

void Client::take_roots_question(const std::string& id) {
    questions_.emplace(id, nullptr);
    world_.at(std::max(stalled_until_, world_.now + world_.up_to(200ms)), [this, id] {
        drop_question(id);
        if (is_talking_) {
            if (std::exchange(roots_given_, world_.roots) != world_.roots) {
                instance_.note_stir();  // a launch may have come since it told of them
            }
            send(mcp::result(id, fmt::format(R"({{"roots":[{{"uri":"{}"}}]}})", world_.roots)));
        }
    });
}

void Client::drop_question(const std::string& id) {
    if (const auto question = questions_.extract(id)) {
        if (Errand* cause = question.mapped(); cause != nullptr && cause->session == id_) {
            --cause->questions;
        }
        last_questioned_ = world_.now;
    }
}

void Client::take_notification(const mcp::Message& message, routing::StreamId stream) {
    require(!is_guest_ || mcp::list_kind_of(message.method) == nullptr, "routing",
            "an announcement for a guest");
    if (message.method == Method::progress) {
        Errand* errand = world_.errand_of(message);
        require(errand->session == id_ && json::member(message.body, "progressToken") == errand->id,
                "routing", "progress of another request");
        require(errand->is_open || instance_.tasks().has(*errand), "bounds",
                "progress of a request that has ended, or a task that should be forgotten");
        ++errand->progress_heard;
    } else if (message.method == Method::cancelled) {
        drop_question(std::string(json::member(message.body, "requestId")));
    } else if (message.method == Method::tools_changed) {
        world_.last_announcement = world_.now;
        tools_.forget();
    } else if (message.method == Method::resources_changed) {
        world_.last_announcement = world_.now;
    }
    if (const auto tag = json::member(message.meta, mcp::meta::subscription); !tag.empty()) {
        require(open_.contains(stream.value - 1), "routing", "news on a listen that isn't open");
        Errand& listen = world_.errands.at(stream.value - 1);
        require(tag == listen.id, "routing", "the tag of another listen");
        require(
            std::exchange(listen.is_acknowledged, true) != (message.method == Method::acknowledged),
            "replay", "a listen's acknowledgement came late, or twice");
        tools_.set_hearing(true);
    }
}

void Client::note_sent(const Errand& errand) {
    if (!is_guest_) {
        losses_.note_sent(errand);
    }
}

void Client::note_process_gone() {
    for (const auto index : open_) {
        world_.errands.at(index).is_with_process = false;
    }
}

std::size_t Client::listens() const {
    return std::ranges::count_if(
        open_, [&](std::size_t index) { return world_.errands.at(index).is_acknowledged; });
}

void Client::check() const {
    require(world_.now <= finish_due_, "nothing grows", "a session outstayed its drainTimeout");
    for (const auto index : open_) {
        const Errand& errand = world_.errands.at(index);
        check_call_time(errand);
        const bool is_held = !errand.is_with_process && !errand.is_acknowledged;
        if (is_held && errand.method != Method::initialize) {
            const Instant due = errand.arrived + world_.settings.hold_timeout;
            require(instance_.deadline() <= due, "deadline", "a request is held with no deadline");
        }
    }
    if (world_.has_floods) {
        load().check(instance_.relay().sessions().is_crowded_by(id_));
    }
}

void Client::check_call_time(const Errand& errand) const {
    const auto& limit = world_.settings.call_timeout;
    if (limit && mcp::is_call(errand.method) && errand.is_with_process && questions_.empty() &&
        instance_.relay().machine().state() == lifecycle::State::ready) {
        const Instant since =
            std::max({errand.heard_at, last_questioned_, instance_.relay().status().ready_at});
        // Its answer about roots may be withheld until another client has given its own.
        const Duration grace =
            world_.habits.heeds_roots ? routing::SharedRoots::time_to_answer : 0s;
        require(instance_.deadline() <= since + *limit + grace, "call timeout",
                "a call outstays its time");
    }
}

void Client::check_served() const {
    require(open_.size() == listens(), "one answer", "a request was never answered");
    require(can_ask() && last_call_succeeded_, "settles", "a call failed with no fault to blame");
    require(instance_.process() != nullptr, "settles", "the process is gone again");
    const Server& server = instance_.process()->server();
    require(std::ranges::includes(server.subscriptions(), subscriptions_), "session stays",
            "a subscription was lost");
    require(!wants_debug_ || server.level() == "debug", "session stays", "a log level was lost");
    require(!edition() || !files_.is_watched() || edition() == server.edition(), "session stays",
            "the tools changed unannounced");
}

}  // namespace mcpvisor::sim
