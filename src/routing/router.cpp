#include "mcpvisor/routing/router.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

using mcp::ErrorCode;
using mcp::Method;
using Kind = mcp::Message::Kind;
using Stage = ServerLink::Stage;
using Discovery = ServerLink::Discovery;

std::string subject_of(const mcp::Message& message) {
    switch (message.method) {
    case Method::call_tool: return {};
    case Method::subscribe: return json::unquote(message.uri);
    case Method::set_level: return json::unquote(json::member(message.body, "level"));
    default: return std::string(message.task_id);
    }
}

/// An error that shows the server broken, and on which a client would give it up.
bool is_servers_fault(Method method, const mcp::Message& answer) {
    const auto is = [&](ErrorCode code) { return mcp::has_code(answer.body, code); };
    return answer.is_error && (method == Method::initialize || method == Method::list_tools) &&
           !is(ErrorCode::no_such_method) && !is(ErrorCode::invalid_params) &&
           !is(ErrorCode::unsupported_version);
}

bool is_cacheable(Method method) {
    return method == Method::discover || method == Method::read_resource ||
           mcp::list_kind_of(method) != nullptr;
}

}  // namespace

Router::Router(Outlet& outlet, bool is_watched, const Bounds& bounds)
    : outlet_(outlet), is_watched_(is_watched), bounds_(bounds) {}

// From clients

bool Router::prepare_for(const Request& request, const mcp::Message& message, Instant now) {
    if (server_.stage() == Stage::absent || server_.stage() == Stage::refused ||
        server_.is_closed()) {
        return false;
    }
    if (server_.greeting()) {
        // A client whose probe met silence falls back to the handshake.
        return message.method == Method::initialize && server_.is_greeting_by_discovery();
    }
    if (handshake_.era() == mcp::Era::unknown && message.method != Method::discover &&
        message.era() == mcp::Era::modern) {
        handshake_.assume_modern(message);
        if (server_.stage() != Stage::answered) {
            server_.greet();  // or a long first call would look like a start that hangs
        }
    }
    if (server_.greeting() || (roots_.is_waiting() && mcp::is_call(message.method))) {
        return false;
    }
    return !is_for_model(request) || message.method != Method::call_tool ||
           request.is_continuation || dev_tools_.prepare_for(request, message, now);
}

/// Null if it has been answered already.
Call* Router::open(Request&& request, const mcp::Message& message) {
    if (!mcp::is_greeting(request.method) && request.method != Method::ping) {
        clients_.welcome(request.session);
        is_era_fixed_ = true;
        record_profile();
    } else if (request.method == Method::initialize) {
        refuse_discoveries(request.session);
        clients_.note_capabilities(request.session, json::member(message.body, "capabilities"));
    }
    continuations_.close(message);
    if (const auto answer = answer_locally(request, message)) {
        clients_.answer(request, *answer);
        return nullptr;
    }
    const Method method = request.method;
    const SessionId session = request.session;
    if (const auto* kind = mcp::list_kind_of(method)) {
        lists_.note_request(session, *kind);
    }
    if (mcp::is_repeatable(method) || method == Method::listen) {
        request.text = message.text;
    }
    Call& call = calls_.open(std::move(request));
    call.subject = subject_of(message);
    call.progress_token = json::member(message.meta, mcp::meta::progress_token);
    call.wants_logs = !json::member(message.meta, mcp::meta::log_level).empty();
    return &call;
}

void Router::answer_asleep(Request&& request, const mcp::Message& message,
                           const Profile::Answer& answer, Instant now) {
    const Profile& profile = *recorder_.profile();
    if (handshake_.era() == mcp::Era::unknown && profile.audience.era == mcp::Era::modern) {
        handshake_.assume_modern(message);
        handshake_.accept_replay(Method::discover, profile.greeting);
    }
    if (profile.asks_for_roots) {
        roots_.expect();
        shared_roots_.expect();
    }
    has_foreign_lists_ = true;
    const Call* call = open(std::move(request), message);
    if (call != nullptr && message.method == Method::listen) {
        listens_.acknowledge(*call, mcp::notification(Method::acknowledged, answer.body), true);
    } else if (call != nullptr) {
        take_answer(calls_.close(call->id), mcp::scan(answer.to("0")), now);
    }
}

void Router::forward(Request&& request, const mcp::Message& message, Instant now) {
    const bool may_be_ours = is_for_model(request) && message.method == Method::call_tool;
    if (const auto inner = may_be_ours ? dev_tools_.unwrap(message) : std::nullopt) {
        request.is_unwrapped = true;
        send(std::move(request), mcp::scan(*inner), now);
    } else if (const auto answer =
                   may_be_ours ? dev_tools_.answer(reader_of(request), message) : std::nullopt) {
        clients_.answer(request, *answer);
    } else {
        request.is_apps = may_be_ours && dev_tools_.is_app_only(message.name);
        send(std::move(request), message, now);
    }
}

void Router::send(Request&& request, const mcp::Message& message, Instant now) {
    Call* const opened = open(std::move(request), message);
    if (opened == nullptr) {
        return;
    }
    opened->heard_at = now;
    const Call& call = *opened;
    const Method method = message.method;
    if (mcp::is_call(method)) {
        recorder_.note_call(call.id);
        holdings_.note_call(message);
        // What a guest gets is the server's own, for a script to read.
        if (!clients_.is_guest(call.request.session)) {
            losses_.note_user(reader_of(call.request));
        }
    }
    if (method == Method::initialize ||
        (method == Method::discover && server_.stage() == Stage::unaddressed)) {
        server_.await_greeting(call.id);
    }
    if (method == Method::set_level) {
        server_.send_call(call.id, mcp::scan(logging_.widen(call.request.session, message)));
    } else {
        server_.send_call(call.id, message);
    }
}

/// The answer to a request that the server need not, or must not, see.
std::optional<std::string> Router::answer_locally(const Request& request,
                                                  const mcp::Message& message) {
    const SessionId session = request.session;
    if (const auto load = calls_.load(session);
        load.awaited >= bounds_.in_flight ||
        (load.streams >= bounds_.streams && mcp::is_stream(request.method))) {
        return mcp::own_error(request.id,
                              "too many requests are open; wait for answers, or cancel some");
    }
    // A guest's handshake could take a process out of its clients' era, and a second one would
    // replace the first client's identity in some servers.
    if (request.method == Method::initialize) {
        if (clients_.is_guest(session) && handshake_.era() == mcp::Era::modern) {
            return mcp::refuse_era(message);
        }
        const bool is_own_again = clients_.at(session).has_handshake && clients_.only() == session;
        if (handshake_.is_legacy() && !is_own_again) {
            return share_handshake(request);
        }
    }
    if (request.method == Method::discover && server_.discovery() == Discovery::ignored) {
        return mcp::refuse_discovery(request.id);
    }
    if (request.method == Method::subscribe &&
        subscriptions_.count(session) >= bounds_.subscriptions) {
        return mcp::own_error(request.id, "too many subscriptions; unsubscribe from some");
    }
    if (request.method == Method::unsubscribe &&
        !subscriptions_.remove(session, json::unquote(message.uri))) {
        return mcp::result(request.id, "{}");
    }
    if (tasks_.names_foreign_task(session, message)) {
        return mcp::error(request.id, ErrorCode::invalid_params, "no such task");
    }
    return std::nullopt;
}

std::string Router::advertise(std::string result) const {
    result = is_dev_ ? DevTools::advertise(std::move(result)) : std::move(result);
    return is_watched_ ? ListChanges::advertise(std::move(result)) : result;
}

std::string Router::share_handshake(const Request& request) {
    const auto result = advertise(handshake_.result());
    clients_.at(request.session).has_handshake = true;
    lists_.note_handshake(request.session, result);
    return mcp::result(request.id, result);
}

/// Those of one session, or of all. A late answer still tells us of the server.
void Router::refuse_discoveries(SessionId session) {
    const auto is_its = [&](const Call& call) {
        return call.request.method == Method::discover && call.request.session &&
               (!session || call.request.session == session);
    };
    for (const CallId id : calls_.select(is_its)) {
        const Request request = calls_.disown(id);
        clients_.answer(request, mcp::refuse_discovery(request.id));
        server_.note_discovery(Discovery::ignored);
    }
}

void Router::pass_on(SessionId session, const mcp::Message& message, Instant now) {
    if (message.kind == Kind::response) {
        server_requests_.respond(session, message, now);
    } else if (message.method == Method::cancelled) {
        cancel(session, message);
    } else if (message.method == Method::progress) {
        server_requests_.report_progress(session, message);
    } else if (message.method == Method::initialized) {
        clients_.at(session).is_initialized = true;
        if (!clients_.is_guest(session) || handshake_.is_legacy()) {
            handshake_.confirm();
            server_.confirm(message.text);
            record_profile();
        }
    } else if (message.method != Method::roots_changed || shared_roots_.note_change(session)) {
        server_.send(message.text);
    }
}

void Router::cancel(SessionId session, const mcp::Message& message) {
    const auto target = json::member(message.body, "requestId");
    const Call* call = calls_.find(calls_.find_own(session, target));
    if (call == nullptr) {
        return;
    }
    const auto number = std::to_string(call->id.value);
    std::set<std::string> uris;  // the server may have taken it in already
    if (withdraw(*call, {.outcome = Outcome::Kind::cancelled}, uris)) {
        server_.send(mcp::Splice(message.text).replace(target, number).pieces());
    }
    subscriptions_.release(std::move(uris));
}

/// Takes a call from its client, and adds to `uris` what it would have subscribed to. Returns
/// whether the server should be told to stop work on it.
bool Router::withdraw(const Call& call, Abort abort, std::set<std::string>& uris) {
    const CallId id = call.id;
    if (call.request.method == Method::subscribe && !call.subject.empty()) {
        uris.insert(call.subject);
    }
    cancelled_.add(call, clients_.is_guest(call.request.session));
    // A start goes on as our own, so that a client that tries again finds it done.
    const Request request = id == server_.greeting() ? calls_.disown(id) : calls_.close(id).request;
    clients_.abort(request, listens_.forget(id) ? Abort{.outcome = abort.outcome} : abort);
    // A cancellation would fix the era of a process that has seen nothing but discoveries.
    return request.method != Method::discover && server_.takes_messages();
}

void Router::give_up(CallId id, std::string_view why) {
    std::set<std::string> uris;
    if (withdraw(calls_.at(id), {why, Outcome::Kind::server_failed}, uris)) {
        server_.send(mcp::cancellation(std::to_string(id.value), "it has timed out"));
    }
    subscriptions_.release(std::move(uris));
}

void Router::mute(SessionId session) {
    clients_.at(session).is_mute = true;
    server_requests_.refuse_all(session, "the client has closed its input");
}

void Router::leave(SessionId session, Abort abort) {
    constexpr std::string_view why = "the client has left";
    std::set<std::string> uris;
    for (const CallId id :
         calls_.select([&](const Call& call) { return call.request.session == session; })) {
        if (withdraw(calls_.at(id), abort, uris)) {
            server_.send(mcp::cancellation(std::to_string(id.value), why));
        }
    }
    server_requests_.refuse_all(session, why);
    server_requests_.forget(session);
    subscriptions_.forget(session, std::move(uris));
    logging_.forget(session);
    tasks_.abandon(session);
    if (!clients_.at(session).is_stateless) {
        continuations_.abandon(session);
    }
    lists_.forget(session);
    dev_tools_.forget(session);
    losses_.forget(session);
    shared_roots_.forget(session);
    calls_.forget(session);
    clients_.remove(session);
}

Router::Move Router::move_out(SessionId session, const std::string& loss) const {
    return {.client = clients_.at(session),
            .handshake = handshake_,
            .roots = shared_roots_.of(session),
            .log_level = logging_.level_of(session),
            .subscriptions = subscriptions_.of(session),
            .lists = lists_.held_by(session),
            .last_question = server_requests_.last_id(),
            .loss_note = losses_.note_for_move(session, holdings_.any() ? loss : "")};
}

void Router::move_in(SessionId session, Move move) {
    const bool is_yet_to_start = server_.stage() == Stage::absent;
    clients_.at(session) = move.client;
    clients_.welcome(session);
    lists_.note_handshake(session, advertise(move.handshake.result()));
    if (!handshake_.is_legacy()) {
        handshake_ = std::move(move.handshake);
        is_era_fixed_ = true;
        roots_.expect();
    }
    shared_roots_.adopt(session, move.roots);
    logging_.adopt(session, std::move(move.log_level));
    subscriptions_.adopt(session, move.subscriptions);
    lists_.adopt(session, move.lists, is_yet_to_start);
    has_foreign_lists_ |= is_yet_to_start;
    server_requests_.skip_ids(move.last_question);
    losses_.adopt(session, std::move(move.loss_note));
}

// From the server

void Router::from_server(const mcp::Message& message, Instant now) {
    const bool is_answer = message.kind == Kind::response;
    const Call* const call = is_answer ? calls_.find(read_call_id(message.id)) : nullptr;
    cancelled_.tick(now);
    if (message.fault != mcp::Message::Fault::none || (is_answer && call == nullptr)) {
        if (is_answer) {
            cancelled_.note_answer(read_call_id(message.id));
        }
        if (const auto answer = strays_.take(message, now)) {
            from_server(mcp::scan(*answer), now);
        }
        return;
    }
    if (server_.stage() == Stage::absent) {
        return;
    }
    if (message.kind == Kind::request) {
        if (message.method == Method::list_roots) {
            recorder_.note_roots_request();
        }
        server_requests_.forward(message, now);
    } else if (call == nullptr) {
        if (message.method == Method::tools_changed) {
            dev_tools_.outdate();
        } else if (message.method == Method::progress) {
            cancelled_.note_progress(
                read_call_id(json::member(message.body, mcp::meta::progress_token)));
        }
        notifications_.route(message, is_watched_, now);
    } else if (call->request.method == Method::listen) {
        listens_.end(*call, message, is_watched_, now);
    } else {
        take_answer(calls_.close(call->id), message, now);
    }
}

void Router::take_answer(const Call& call, const mcp::Message& answer, Instant now) {
    try {
        learn_from(call, answer, now);
        if (call.request.session) {
            pass_answer(call.request, answer);
        }
    } catch (const std::exception& error) {
        clients_.fail(call.request, error.what());  // nobody else has it now
        throw;
    }
    if (server_.answered(call.id)) {
        replay(now);
    }
}

void Router::learn_from(const Call& call, const mcp::Message& answer, Instant now) {
    const Request& request = call.request;
    if (mcp::is_greeting(request.method)) {
        take_greeting(request, answer);
    } else if (mcp::list_kind_of(request.method) != nullptr) {
        lists_.note_answer(call, answer, now);
    }
    if (request.method == Method::list_tools) {
        holdings_.note_tools(answer.body);
        if (is_dev_) {
            dev_tools_.note_page(call, answer);
        }
    }
    if (!request.session) {
        return;
    }
    if (answer.is_error) {
        for (const auto params :
             json::elements(json::find(answer.body, {"data", "elicitations"}))) {
            server_requests_.note_elicitation(request.session, params);
        }
    } else if (request.method == Method::subscribe && !call.subject.empty()) {
        subscriptions_.add(request.session, call.subject);
    } else if (request.method == Method::set_level) {
        logging_.set_level(request.session, call.subject);
    } else if (!answer.request_state.empty() && request.era == mcp::Era::modern) {
        continuations_.open(request.session, answer, now);
    }
    tasks_.note_answer(call, answer, now);
}

void Router::take_greeting(const Request& request, const mcp::Message& answer) {
    const bool is_replay = request.text.empty();
    const bool is_handshake = request.method == Method::initialize;
    if (!is_handshake) {
        server_.note_discovery(answer.is_error ? Discovery::refused : Discovery::answered);
    }
    if (answer.is_error) {
        if (is_replay && is_handshake) {
            server_.refused(json::unquote(json::member(answer.body, "message")));
        }
    } else if (!is_replay) {
        handshake_.accept(mcp::scan(request.text), answer.body);
        if (is_handshake) {
            server_.shook_hands();
        }
    } else if (const auto news = handshake_.accept_replay(request.method, answer.body);
               !news.empty() && clients_.count() > 0) {
        outlet_.report(notice(Severity::warning, Reason::protocol,
                              fmt::format("now has {}, which a client learns of only when it "
                                          "connects; reconnect it once",
                                          join(news, " and "))));
    }
}

/// Most answers need only their client's id back.
void Router::pass_answer(const Request& request, const mcp::Message& answer) {
    const auto pass = [&](const mcp::Message& message) {
        mcp::Splice splice(message.text);
        splice.replace(message.id, request.id);
        if (is_watched_ && is_cacheable(request.method)) {
            splice.replace(message.ttl, "0");
        }
        if (mcp::is_stream(request.method)) {
            splice.replace(json::member(message.meta, mcp::meta::subscription), request.id);
        }
        clients_.conclude(request, splice.pieces(), Outcome::of(message));
    };
    const auto pass_with = [&](std::string_view result) {
        pass(mcp::scan(json::with(answer.text, {"result"}, result)));
    };
    if (is_dev_ && is_servers_fault(request.method, answer) && stand_in(request)) {
        return;
    }
    const Method method = answer.is_error ? Method::other : request.method;
    if (method == Method::initialize) {
        clients_.answer(request, share_handshake(request));
    } else if (method == Method::discover && is_watched_) {
        pass_with(advertise(std::string(answer.body)));
    } else if (method == Method::list_tasks) {
        pass_with(tasks_.own_list(request.session, answer.body));
    } else if (const auto result = amend(request, answer)) {
        pass(mcp::scan(mcp::result(answer.id, *result)));
    } else {
        pass(answer);
    }
}

/// Nothing if the result goes as it came.
std::optional<std::string> Router::amend(const Request& request, const mcp::Message& answer) {
    if (request.is_apps) {
        return std::nullopt;  // no model would read what we add
    }
    auto result = is_for_model(request) ? amend_for_model(request, answer) : std::nullopt;
    if (!losses_.any() || answer.is_error || clients_.is_guest(request.session)) {
        return result;
    }
    auto noted = losses_.add_to(result ? *result : answer.body, request.method, reader_of(request));
    return noted ? std::move(noted) : std::move(result);
}

std::optional<std::string> Router::amend_for_model(const Request& request,
                                                   const mcp::Message& answer) {
    const bool is_unoffered =
        answer.is_error && mcp::has_code(answer.body, ErrorCode::no_such_method);
    const auto empty_list = is_unoffered ? stand_in_.promised_list(request) : std::nullopt;
    if (request.method == Method::list_tools && (empty_list || !answer.is_error)) {
        return dev_tools_.list(reader_of(request), empty_list ? *empty_list : answer.body);
    }
    return request.method == Method::call_tool && !answer.is_error
               ? dev_tools_.amend(reader_of(request), request, answer.body)
               : empty_list;
}

void Router::drop_from_server(const mcp::Message& message, std::string_view why, Instant now) {
    if (message.is_request() && !message.id.empty()) {
        server_.reply(mcp::own_error(message.id, why, ErrorCode::invalid_request));
        return;
    }
    const CallId id = read_call_id(message.id);
    if (message.kind != Kind::response || !calls_.contains(id)) {
        return;
    }
    if (message.fault == mcp::Message::Fault::not_json && listens_.is_acknowledged(id)) {
        return;  // nobody waits for this answer, and it may be stray text
    }
    if (id == server_.greeting()) {
        server_.refused(std::string(why));
    }
    const Call call = calls_.close(id);
    listens_.forget(id);
    clients_.fail(call.request, why);
    lists_.note_lost(call, now);
}

// The process

void Router::launched(bool is_reload) {
    is_reload_ |= is_reload;
    owes_replay_ = handshake_.era() != mcp::Era::unknown;
    server_.launched();
    lists_.launched(owes_replay_);
    dev_tools_.launched();
    shared_roots_.launched();
    holdings_.launched();
    losses_.launched();
    if (owes_replay_) {
        server_.greet();
    }
}

void Router::give_up_discovery() {
    refuse_discoveries({});
    server_.note_discovery(Discovery::ignored);
    server_.await_greeting({});
    if (handshake_.era() == mcp::Era::modern) {
        server_.greet();
    }
}

void Router::forget_handshake() {
    handshake_ = {};
    is_era_fixed_ = false;
    recorder_.adopt({});
}

/// Not after a mere probe, since a list would fix the era.
void Router::record_profile() {
    if (handshake_.is_legacy() ? handshake_.is_confirmed()
                               : is_era_fixed_ && handshake_.era() == mcp::Era::modern) {
        recorder_.begin();
    }
}

/// Once a process is greeted, it is told all that the one before had been.
void Router::replay(Instant now) {
    if (handshake_.is_legacy() && handshake_.is_confirmed()) {
        server_.confirm(mcp::notification(Method::initialized));
    }
    record_profile();
    const bool is_reload = std::exchange(is_reload_, false);
    if (!std::exchange(owes_replay_, false)) {
        return;
    }
    roots_.begin(now);
    logging_.replay();
    subscriptions_.replay();
    listens_.replay();
    lists_.review(is_reload, std::exchange(has_foreign_lists_, false) || is_reload || is_watched_,
                  now);
    if (is_reload) {
        subscriptions_.announce_all();
        listens_.announce_resources();
    }
}

std::vector<Request> Router::write_off(Instant now) {
    server_.lost();
    tasks_.finish_all();
    continuations_.close_all();
    roots_.cancel();
    cancelled_.clear();
    server_requests_.cancel_all();
    listens_.keep_all();
    std::vector<Request> lost;
    for (const CallId id :
         calls_.select([&](const Call& call) { return !listens_.is_acknowledged(call.id); })) {
        Call call = calls_.close(id);
        lists_.note_lost(call, now);
        if (call.request.method == Method::call_tool) {
            losses_.forget(reader_of(call.request));  // its failure says what has happened
        }
        if (call.request.session) {
            lost.push_back(std::move(call.request));
        }
    }
    return lost;
}

Instant Router::deadline() const {
    return std::min({listens_.deadline(), continuations_.deadline(), roots_.deadline(),
                     shared_roots_.deadline(), server_requests_.deadline(), strays_.deadline(),
                     dev_tools_.deadline(), tasks_.deadline()});
}

void Router::tick(Instant now) {
    listens_.tick(now);
    continuations_.tick(now);
    roots_.tick(now);
    shared_roots_.tick(now);
    server_requests_.tick(now);
    cancelled_.tick(now);
    dev_tools_.tick(now);
    tasks_.tick(now);
    while (const auto answer = strays_.take_due(now)) {
        from_server(mcp::scan(*answer), now);
    }
}

}  // namespace mcpvisor::routing
