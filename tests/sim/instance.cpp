#include "instance.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "client.hpp"
#include "heap.hpp"

namespace mcpvisor::sim {
namespace {

using lifecycle::Effect;
using lifecycle::State;
using What = lifecycle::News::What;

const char* name_of(mcp::Era era) {
    return era == mcp::Era::modern ? "modern" : "legacy";
}

std::string joined(Pieces pieces) {
    std::string text;
    for (const auto piece : pieces) {
        text += piece;
    }
    return text;
}

}  // namespace

Instance::Instance(World& world, Files& files, mcp::Era era, Instance* twin)
    : world_(world),
      files_(files),
      era_(era),
      name_(twin != nullptr ? "twin" : name_of(era)),
      relay_(std::make_unique<policy::Relay>(
          policy::Relay::Options{
              .name = name_, .is_watched = files.is_watched(), .bounds = world.bounds},
          world.settings, static_cast<Host&>(*this))),
      store_(world, files, era, twin != nullptr ? &twin->store_ : nullptr),
      tasks_(world.bounds.tasks),
      framer_(world.settings.max_message) {
    if (twin != nullptr) {
        sleep_.note_twin();
        twin->sleep_.note_twin();
    }
}

void Instance::begin_lazily() {
    sleep_.note_beginning(store_.inherit());
    relay_->begin(world_.now);
    settle();
}

void Instance::command(const lifecycle::Input& input) {
    note_stir();
    sleep_.note_command();
    if (std::holds_alternative<lifecycle::Start>(input) ||
        std::holds_alternative<lifecycle::Restart>(input)) {
        sleep_.note_use();
    }
    is_stopped_ = std::holds_alternative<lifecycle::Stop>(input);
    if (!std::holds_alternative<lifecycle::Start>(input)) {
        note_doom();
    }
    relay_->step(input, world_.now);
    settle();
}

void Instance::reconfigure() {
    note_stir();
    sleep_.note_command();
    if (!relay_->machine().is_held_down() && !relay_->machine().is_asleep()) {
        note_doom();
    }
    relay_->reconfigure(files_.is_watched(), world_.now);
    settle();
}

void Instance::files_changed(const watch::Changes& changes) {
    note_stir();
    sleep_.note_changes(changes);
    relay_->reload().note_changes(changes, world_.now);
    settle();
}

void Instance::join(Client& client) {
    clients_.emplace(client.id(), &client);
    relay_->sessions().join(client.id(), client.is_guest() ? policy::SessionKind::guest
                                                           : policy::SessionKind::conversation);
}

void Instance::leave(Client& client, std::string_view why) {
    relay_->sessions().leave(client.id(), {why});
    clients_.erase(client.id());
    tasks_.abandon(client.id());
    settle();
}

void Instance::crowd() {
    crowded_until_ = std::max(crowded_until_, world_.now + world_.up_to(10s));
    world_.at(crowded_until_, [this] { settle(); });
}

void Instance::settle() {
    deadline_ = relay_->settle(world_.now);
    if (relay_->machine().is_asleep()) {
        sleep_.note_asleep();
    }
    require(deadline_ > world_.now, "settles", "a deadline that has already passed");
}

void Instance::check() const {
    const auto& machine = relay_->machine();
    const bool is_passing = machine.state() == State::stopping ||
                            machine.state() == State::backoff || relay_->status().is_greeting;
    require(!is_passing || deadline_ != never, "deadline", "a passing state has no deadline");
    const bool is_alive = process_ != nullptr && process_->is_tree_alive();
    require(!is_alive || process_->was_killed() || world_.now <= kill_due_, "nothing left",
            "a tree that should go has not been killed in time");
    const auto is_client = [](const auto& session) { return !session.second->is_guest(); };
    require(std::cmp_equal(relay_->router().clients.count(),
                           std::ranges::count_if(clients_, is_client)),
            "nothing grows", "a session outlived its client");
    for (const auto& [id, client] : clients_) {
        client->check();
    }
    require(open_questions() <= world_.bounds.server_requests, "bounds",
            "too many questions await clients");
    sleep_.check();
    if (const auto& limit = world_.settings.hang_timeout;
        limit && machine.state() == State::ready && silent_since_ != never && !ignores_probes_) {
        require(deadline_ <= std::max(silent_since_, relay_->status().ready_at) + *limit, "health",
                "a silent server outstays its hangTimeout");
    }
}

void Instance::check_at_rest() const {
    sleep_.check_at_rest();
    if (relay_->machine().state() != State::ready) {
        return;
    }
    const Server& server = process_->server();
    const auto& settings = world_.settings;
    require(!settings.idle_stop || server.has_withheld_tools(), "idle",
            "a server with nothing to do stays up");
    const std::size_t limit = settings.max_memory.value_or(SIZE_MAX);
    require(server.size() <= (server.first_size() > limit ? 2 * server.first_size() : limit),
            "health", "a server stays above its maxMemory");
}

void Instance::check_stop(Reason reason) const {
    const Server& server = process_->server();
    if (reason == Reason::bloated) {
        require(!relay_->router().is_busy() && server.size() > *world_.settings.max_memory,
                "health", "a server was replaced in a call, or within its limit");
    } else if (reason == Reason::file_changed) {
        const bool is_ordered = files_.verdict().ordered > relay_->status().running;
        require(is_ordered || relay_->status().ready_at == never ||
                    relay_->router().calls.load().calls == 0,
                "promise 3", "a reload that only inference asked for cut a call short");
    } else if (reason == Reason::idle) {
        require(!server.has_job_at_work(), "idle", "a job was ended at its work");
        sleep_.check_falling_asleep();
    }
}

std::size_t Instance::open_questions() const {
    std::size_t count = 0;
    for (const auto& [id, client] : clients_) {
        count += client->open_questions();
    }
    return count;
}

std::size_t Instance::dismantle() {
    return blocks_held_by(relay_);
}

void Instance::note_doom() {
    const auto& settings = world_.settings;
    kill_due_ = std::min(kill_due_, world_.now + settings.drain_timeout + settings.eof_timeout +
                                        settings.stop_timeout);
}

void Instance::to_server(Pieces pieces) {
    const auto line = joined(pieces);
    world_.trace(name_, "server <", line);
    require(process_ != nullptr, "protocol", "a write with no process");
    require(!contains(line, "too many") || open_questions() == world_.bounds.server_requests,
            "bounds", "a question was refused with room to spare");
    const auto message = mcp::scan(line);
    if (Errand* errand = message.is_request() ? world_.errand_of(message) : nullptr) {
        const auto& router = relay_->router();
        errand->is_behind_call = files_.verdict().ordered <= relay_->status().running &&
                                 (router.calls.load().calls > 0 || router.has_open_work());
    }
    process_->write(line);
    note_sent(message);
}

void Instance::note_sent(const mcp::Message& message) {
    Errand* errand = message.is_request() ? world_.errand_of(message) : nullptr;
    if (errand != nullptr && errand->needs_process()) {
        sleep_.note_use();
    }
    if (errand != nullptr && mcp::is_call(errand->method)) {
        errand->heard_at = world_.now;
        silent_since_ = std::min(silent_since_, world_.now);
        clients_.at(errand->session)->note_sent(*errand);
    }
}

void Instance::to_client(SessionId session, const routing::Delivery& delivery) {
    if (std::current_exception()) {
        throw;  // the router is failing a request for a violation, which that would hide
    }
    require(clients_.contains(session), "routing", "a message for a client that has left");
    clients_.at(session)->hear(joined(delivery.pieces), delivery.stream, delivery.is_final);
}

void Instance::report(Event event) {
    world_.trace(name_, "says:", event.text);
    if (event.kind == Event::Kind::notice && event.reason == Reason::hung) {
        require(world_.now - last_output_ >= *world_.settings.hang_timeout, "health",
                "a server that speaks was taken for hung");
    } else if (event.state == "stopping") {
        check_stop(event.reason);
    }
    store_.note_report(event.text);
    ignores_probes_ |= contains(event.text, "but not probes");
}

void Instance::finished(SessionId session, std::string why) {
    world_.at(world_.now,
              [client = clients_.at(session), why = std::move(why)] { client->leave(why); });
}

/// The other process that it would move to is no part of this story.
void Instance::misplaced(SessionId session) {
    world_.at(world_.now, [this, session] {
        if (clients_.contains(session) && relay_->sessions().is_misplaced(session)) {
            sleep_.note_client_lost_to_roots();
            clients_.at(session)->leave("has other roots");
        }
    });
}

void Instance::perform(Effect effect, Generation generation) {
    constexpr std::array words{"launches", "closes stdin", "sends SIGTERM", "sends SIGKILL"};
    world_.trace(name_, words.at(static_cast<std::size_t>(effect)));
    if (effect == Effect::launch) {
        launch(generation);
        return;
    }
    require(process_ != nullptr, "protocol", "a signal with no process");
    note_doom();
    if (effect == Effect::close_input) {
        process_->close_input();
    } else {
        effect == Effect::kill ? process_->kill() : process_->terminate();
    }
}

void Instance::launch(Generation generation) {
    require(process_ == nullptr, "one of each", "a launch beside a tree that may be alive");
    require(!is_stopped_, "stopped", "a launch after a stop");
    require(!files_.is_building(), "fresh code", "a launch in the middle of a build");
    sleep_.check_launch(processes_.empty() ? nullptr : &processes_.back().server());
    require(may_launch(), "one of each", "a launch out of turn");
    const auto& ending = relay_->machine().ending();
    require(!world_.settings.lazy || !ending.is_failure || ending.was_ready || ending.falls_back ||
                was_stirred_,
            "lazy", "a failed wake was tried again though nobody asked");
    was_stirred_ &= ending.falls_back;
    package_.note_launch();
    for (const auto& [id, client] : clients_) {
        client->note_end(ending);
    }
    kill_due_ = silent_since_ = never;
    ignores_probes_ = false;
    tasks_.finish_all();
    process_ = &processes_.emplace_back(
        world_, files_, era_, store_.token(),
        Process::Handlers{[this](std::string_view bytes) { take_output(bytes); },
                          [this, generation](What what, ProcessExit exit) {
                              take_news({what, generation, exit});
                          }});
}

void Instance::take_output(std::string_view bytes) {
    while (const auto line = framer_.next(bytes)) {
        world_.trace(name_, "server >", line->text);
        take_line(*line);
    }
    settle();
}

/// A task's progress reaches its owner for as long as the task is remembered.
void Instance::take_line(const mcp::Line& line) {
    last_output_ = world_.now;
    silent_since_ = never;
    const auto message = mcp::scan(line.text);
    Errand* errand = message.method == mcp::Method::progress ? world_.errand_of(message) : nullptr;
    if (errand != nullptr) {
        errand->heard_at = world_.now;
    }
    const bool is_due = errand != nullptr && tasks_.has(*errand) && is_process_heeded() &&
                        clients_.contains(errand->session);
    const unsigned heard = is_due ? errand->progress_heard : 0;
    relay_->from_server(line, world_.now);
    require(!is_due || errand->progress_heard > heard, "bounds",
            "a task was forgotten with room to spare");
    if (message.method == mcp::Method::task_status) {
        tasks_.finish(message.task_id);
    }
}

void Instance::take_news(const lifecycle::News& news) {
    constexpr std::array words{"spawn failed", "", "", "", "exited", "stdout closed", "tree gone"};
    world_.trace(name_, "hears:", words.at(static_cast<std::size_t>(news.what)));
    files_.catch_up();
    was_stirred_ |=
        !verdict().is_settled() || verdict().obstacle;  // a request may outlive this start
    if (news.what == What::output_closed) {
        note_doom();
    } else if (news.what == What::tree_gone) {
        sleep_.note_tree_gone();
        process_ = nullptr;
        for (const auto& [id, client] : clients_) {
            client->note_process_gone();
        }
    }
    if (news.what == What::spawn_failed) {
        relay_->spawn_failed(news.generation, {"no such program"}, world_.now);
    } else {
        relay_->step(news, world_.now);
    }
    settle();
}

}  // namespace mcpvisor::sim
