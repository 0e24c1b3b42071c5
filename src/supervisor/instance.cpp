#include "mcpvisor/supervisor/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/policy/process_pool.hpp"
#include "request_meter.hpp"

namespace mcpvisor::supervisor {
namespace {

using What = lifecycle::News::What;

/// Many a server exits at the end of its input, though a signal's clean-up is under way.
constexpr Duration time_for_signal = 500ms;
/// A line that stays unfinished this long may be a prompt.
constexpr Duration prompt_delay = 300ms;
/// After that long with no answer, the tree is looked at for a cause.
constexpr Duration time_for_start = 3s;

}  // namespace

Instance::Instance(Services services, std::string id)
    : services_(std::move(services)),
      id_(std::move(id)),
      faults_(services_.scope, [this](std::string_view what) { on_fault(what); }),
      usage_{.unused_since = services_.scope.now()},
      transcript_(services_.journal.redactor,
                  [this](std::string_view line) { services_.journal.log_output("server", line); }),
      launch_failed_(faults_.scope(),
                     [this] {
                         on_unreachable(*std::exchange(launch_error_, {}));
                         tell_relay(What::tree_gone);
                     }),
      close_input_(faults_.scope(), [this] { upstream_->close_input(); }),
      show_prompt_(faults_.scope(), [this] { transcript_.show_partial(); }),
      slow_start_(faults_.scope(), [this] { services_.lookout.warn_of({views(), launched_}); }),
      releases_({.scope = faults_.scope(),
                 .definition = services_.definition,
                 .journal = services_.journal,
                 .launcher = services_.launcher,
                 .trees = services_.trees,
                 .own_environment = services_.own_environment,
                 .servers_variables =
                     [this] { return upstream_ ? upstream_->environment() : Environment{}; },
                 .last_words = [this] { return last_output(); },
                 .report = [this](Event event) { report(std::move(event)); },
                 .on_change = [this] { settle(); }}),
      relay_({services_.definition.name, services_.watcher.is_watching(),
              services_.launcher.remote() != nullptr},
             services_.definition.settings, *this),
      meter_(std::make_unique<RequestMeter>(faults_.scope(), services_.journal, relay_.router(),
                                            relay_.machine(), sessions_)),
      flow_(services_.definition.settings, relay_, upstream_, sessions_),
      timer_(faults_.scope(), [this] { settle(); }) {}

Instance::~Instance() = default;

policy::InstanceStatus Instance::status() const {
    auto status = relay_.status();
    status.pid = pid_;
    status.usage = usage_;
    return status;
}

bool Instance::is_in_old_folder() const {
    using enum io::HeldFolder::Fate;
    // A single process serves other folders too, and couldn't start again in one that is gone.
    const bool is_single = services_.definition.settings.share == config::Share::single;
    return machine().is_serving() && std::ranges::any_of(folders_, [&](const auto& folder) {
               const auto fate = folder.fate();
               return fate == replaced || (fate == gone && !is_single);
           });
}

void Instance::settle() {
    faults_.scope().guard([this] {
        timer_.set_by(relay_.settle(services_.scope.now()));
        start_record_.follow();
        flow_.regulate();
    });
}

void Instance::begin() {
    faults_.scope().guard([&] { relay_.begin(services_.scope.now()); });
    settle();
    services_.changed.schedule();
}

void Instance::command(const lifecycle::Input& input) {
    if (std::holds_alternative<lifecycle::Stop>(input)) {
        releases_.start_over();
    }
    faults_.scope().guard([&] { relay_.step(input, services_.scope.now()); });
    settle();
    services_.changed.schedule();
}

void Instance::retire(Reason reason, bool urgent) {
    usage_.is_retired = true;
    command(lifecycle::Stop{reason, urgent});
}

void Instance::pass_signal(io::Signal signal) {
    is_signalled_ = true;
    if (upstream_ && signal != io::Signal::terminate) {
        upstream_->pass_signal(signal);
    }
}

void Instance::greet(SessionId self) {
    relay_.sessions().greet(self, services_.scope.now());
    usage_.signature = policy::signature_of(mcp::scan(mcp::own_hello()), true);
    // A client that shared it would leave no profile of its own.
    usage_.signature->is_private = services_.definition.settings.lazy;
    settle();
}

void Instance::claim(policy::Signature signature) {
    usage_.signature = usage_.signature.value_or(std::move(signature));
}

void Instance::files_changed(const watch::Changes& changes) {
    relay_.reload().note_changes(changes, services_.scope.now());
    settle();
}

void Instance::await_reload(watch::Epoch needs) {
    relay_.reload().await(needs);
    settle();
}

void Instance::reconfigure() {
    releases_.start_over();
    relay_.reconfigure(services_.watcher.is_watching(), services_.scope.now());
    settle();
}

void Instance::join(SessionId id, Session& session, Session::Kind kind) {
    sessions_.emplace(id, &session);
    relay_.sessions().join(id, kind);
    usage_.join(policy::role_of(kind));
    if (policy::role_of(kind).is_client) {
        start_record_.judge().note_new_client();
    }
    flow_.regulate();
}

void Instance::received(SessionId id) {
    settle();
    flow_.pause_if_ahead(id);
}

void Instance::finish(SessionId id) {
    relay_.sessions().finish(id, services_.scope.now());
    settle();
}

void Instance::leave(SessionId id, routing::Abort abort, bool reserves) {
    const Instant now = services_.scope.now();
    usage_.leave(sessions_.at(id)->role(), now);
    if (reserves) {
        usage_.reserved_until = now + services_.definition.settings.session_idle;
    }
    faults_.scope().guard([&] {
        relay_.sessions().leave(id, abort);
        meter_->usage.note_no_profile(*sessions_.at(id));
    });
    sessions_.erase(id);
    flow_.forget(id);
    settle();
    services_.changed.schedule();
}

void Instance::to_server(Pieces pieces) {
    if (upstream_) {
        upstream_->write_line(pieces);
    }
}

void Instance::reply_to_server(std::string_view text) {
    if (flow_.admit_reply(text.size() + 1)) {
        to_server({&text, 1});
    } else if (!std::exchange(has_dropped_replies_, true)) {
        report(notice(Severity::warning, Reason::protocol,
                      "keeps sending requests without reading its stdin; dropping our replies"));
    }
}

void Instance::to_client(SessionId session, const routing::Delivery& delivery) {
    const auto found = sessions_.find(session);
    if (found == sessions_.end()) {
        return;
    }
    using enum routing::Outcome::Kind;
    if (delivery.outcome.kind == error || delivery.outcome.kind == tool_error) {
        // Whoever follows its output gets the cause ahead of the failure.
        read_errors();
        transcript_.show_partial();
    }
    if (delivery.outcome.kind == error && delivery.answered != nullptr &&
        delivery.answered->method == mcp::Method::initialize) {
        release_claim(*found->second);
    }
    if (delivery.answered != nullptr && delivery.answered->method == mcp::Method::list_tools) {
        meter_->usage.note_list(*found->second, delivery.pieces);
    }
    if (delivery.outcome.kind == server_failed ||
        (delivery.answered != nullptr && delivery.answered->method == mcp::Method::initialize)) {
        meter_->usage.note_no_profile(*found->second);
    }
    start_record_.note_delivery(delivery, verdict().obstacle.text);
    found->second->deliver(delivery);
}

/// A refused handshake makes nothing of a process.
void Instance::release_claim(Session& session) {
    if (relay_.router().handshake.is_legacy()) {
        return;
    }
    session.is_placed = false;
    if (std::ranges::none_of(sessions_,
                             [](const auto& other) { return other.second->is_placed; })) {
        usage_.signature.reset();
    }
}

void Instance::log_stray(std::string_view line) {
    transcript_.add_line("[stdout] ", line);
    services_.journal.observers().tell(&supervisor::Observer::on_stray, services_.journal, line);
}

void Instance::read_errors() {
    if (upstream_) {
        upstream_->read_errors();
    }
}

std::uint64_t Instance::mark_output() {
    read_errors();
    return transcript_.count();
}

std::string Instance::output_since(std::uint64_t mark) {
    read_errors();
    return transcript_.last_lines(mark);
}

void Instance::report(Event event) {
    event.id = id_;
    event.pid = pid_;
    event.generation = machine().generation();
    if (event.kind == Event::Kind::state) {
        services_.changed.schedule();
    }
    services_.journal.report(std::move(event));
}

routing::RequestObserver& Instance::observer() {
    return *meter_;
}

void Instance::perform(lifecycle::Effect effect, Generation generation) {
    using lifecycle::Effect;
    if (effect == Effect::launch) {
        launch(generation);
    } else if (!upstream_) {
        return;
    } else if (effect == Effect::close_input) {
        is_signalled_ ? close_input_.set_after(time_for_signal) : upstream_->close_input();
    } else if (effect == Effect::terminate) {
        if (machine().is_unneeded()) {
            upstream_->expect_no_successor();
        }
        upstream_->terminate();
    } else {
        upstream_->kill();
    }
}

/// A failure is told from the loop, since the relay may not be called back.
void Instance::launch(Generation generation) {
    ensure(!upstream_);  // two trees never overlap
    services_.changed.schedule();
    for (const auto& path : std::set{services_.definition.cwd, services_.journal.workspace()}) {
        folders_.emplace_back(path);
    }
    if (generation.value > 1) {
        services_.journal.metrics.count_restart(machine().cause());
    }
    meter_->usage.note_launch(sessions_);
    has_dropped_replies_ = false;
    start_record_.judge().note_launch();
    launched_ = std::chrono::system_clock::now();
    seen_at_launch_ = generation.value > 1 ? verdict().seen : watch::Epoch{};
    if (services_.lookout.awaits_look()) {
        slow_start_.set_after(time_for_start);
    }
    try {
        transcript_.reset();
        framer_.emplace(services_.definition.settings.max_message);
        upstream_ = services_.launcher.launch(faults_.scope(), releases_.choose(), *this);
        return;
    } catch (const Error& error) {
        launch_error_ = error;
    } catch (const std::exception& error) {
        launch_error_ = Error(error.what());
    }
    launch_failed_.schedule();
}

void Instance::hurry_verdict() {
    if (watch::Tracker* tracker = services_.watcher.tracker()) {
        tracker->hurry();
    }
}

bool Instance::look(bool has_answered) {
    slow_start_.set(never);
    const bool may_have_written = !seen_at_launch_ || verdict().seen != seen_at_launch_;
    return services_.lookout.look({views(), launched_, has_answered, may_have_written},
                                  machine().launched_at());
}

std::string Instance::redact(std::string_view text) const {
    Strings lines;
    for (const auto line : split(text, "\n")) {
        lines.push_back(services_.journal.redactor.redact(printable(line)));
    }
    return mcpvisor::join(lines, "\n");
}

std::size_t Instance::memory(io::Upstream::Measure measure) const {
    return upstream_ ? upstream_->memory(measure) : 0;
}

std::vector<ProcessUse> Instance::processes() const {
    return upstream_ ? upstream_->processes() : std::vector<ProcessUse>{};
}

std::vector<ProcessView> Instance::views() const {
    return upstream_ ? upstream_->views() : std::vector<ProcessView>{};
}

/// PSS takes a walk through every page table, and is never more than the resident size.
std::size_t Instance::weigh(std::size_t limit) const {
    using enum io::Upstream::Measure;
    return memory(resident) > limit ? memory(proportional) : 0;
}

void Instance::finished(SessionId session, std::string why) {
    sessions_.at(session)->close_soon(Reason::end_of_input, std::move(why));
}

void Instance::on_started(Pid pid) {
    pid_ = pid;
    services_.launcher.note_started();
    services_.changed.schedule();
}

void Instance::on_spawn_failed(std::error_code error) {
    on_unreachable(services_.launcher.explain(error));
}

void Instance::on_unreachable(const Error& error) {
    is_abandoned_ = services_.launcher.gives_up_on(error);
    if (!is_abandoned_) {
        const auto [cause, fix] = error.failure();
        relay_.spawn_failed(machine().generation(), {printable(cause), printable(fix)},
                            services_.scope.now());
        settle();
    }
}

void Instance::on_output(std::string_view bytes) {
    services_.watcher.take_events();  // so that what it wrote for this answer counts as its own
    const Instant now = services_.scope.now();
    while (const auto line = framer_->next(bytes)) {
        Remote* const remote = services_.launcher.remote();
        if (remote == nullptr || !remote->take_own_line(line->text)) {
            relay_.from_server(*line, now);
        }
    }
    settle();
}

void Instance::on_output_closed() {
    if (services_.launcher.remote() == nullptr) {
        on_output("\n");  // the last line may lack it, but a supervisor's is cut short
    }
    tell_relay(What::output_closed);
}

void Instance::on_errors(std::string_view bytes) {
    transcript_.add(bytes);
    bytes.ends_with('\n') ? show_prompt_.set(never) : show_prompt_.set_after(prompt_delay);
}

void Instance::on_exit(ProcessExit exit) {
    transcript_.finish();
    tell_relay(What::exited, exit);
}

void Instance::on_gone() {
    faults_.scope().guard([this] { transcript_.finish(); });
    services_.scope.loop().dispose(std::move(upstream_));
    close_input_.set(never);
    framer_.reset();
    pid_ = 0;
    tell_relay(What::tree_gone);
}

void Instance::tell_relay(What what, ProcessExit exit) {
    if (what == What::tree_gone) {
        folders_.clear();
        releases_.note_gone();
    }
    if (!is_abandoned_) {
        // Whether a failed start may yet be fixed depends on the very latest writes.
        services_.scope.guard([this] { services_.watcher.take_events(); });
        command(lifecycle::News{what, machine().generation(), exit});
    }
}

void Instance::on_fault(std::string_view what) {
    perform(lifecycle::Effect::kill, machine().generation());
    relay_.note_fault(std::string(what));
    report(notice(Severity::error, Reason::system,
                  fmt::format("mcpvisor failed in serving it: {}", what)));
}

}  // namespace mcpvisor::supervisor
