#include "mcpvisor/supervisor/process.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/ensure.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/supervisor/launch.hpp"

namespace mcpvisor::supervisor {

using What = lifecycle::News::What;

/// Many a server exits at the end of its input, though a signal's clean-up is under way.
constexpr Duration time_for_signal = 500ms;
/// A line that stays unfinished this long may be a prompt.
constexpr Duration prompt_delay = 300ms;

Process::Process(io::Scope scope, const config::Definition& definition, Launcher& launcher,
                 Journal& journal, Listener& listener)
    : scope_(scope),
      definition_(definition),
      launcher_(launcher),
      journal_(journal),
      listener_(listener),
      transcript_(journal.redactor,
                  [this](std::string_view line) { journal_.log_output("server", line); }),
      launch_failed_(scope,
                     [this] {
                         listener_.on_launch_failed(*std::exchange(launch_error_, {}));
                         listener_.on_news(What::tree_gone, {});
                     }),
      close_input_(scope, [this] { upstream_->close_input(); }),
      show_prompt_(scope, [this] { transcript_.show_partial(); }) {}

void Process::pass_signal(io::Signal signal) {
    is_signalled_ = true;
    if (upstream_ && signal != io::Signal::terminate) {
        upstream_->pass_signal(signal);
    }
}

void Process::perform(lifecycle::Effect effect) {
    using enum lifecycle::Effect;
    if (effect == launch) {
        this->launch();
    } else if (upstream_ && effect == close_input) {
        is_signalled_ ? close_input_.set_after(time_for_signal) : upstream_->close_input();
    } else if (upstream_) {
        effect == kill ? upstream_->kill() : upstream_->terminate();
    }
}

void Process::expect_no_successor() {
    if (upstream_) {
        upstream_->expect_no_successor();
    }
}

void Process::launch() {
    ensure(!upstream_);  // two trees never overlap
    has_dropped_replies_ = false;
    try {
        transcript_.reset();
        framer_.emplace(definition_.settings.max_message);
        upstream_ = launcher_.launch(scope_, *this);
        return;
    } catch (const Error& error) {
        launch_error_ = error;
    } catch (const std::exception& error) {
        launch_error_ = Error(error.what());
    }
    launch_failed_.schedule();
}

void Process::write_line(Pieces pieces) {
    if (upstream_) {
        upstream_->write_line(pieces);
    }
}

void Process::write_reply(std::string_view text) {
    unread_replies_ = std::min(unread_replies_, unread());
    if (unread_replies_ <= high_water) {
        unread_replies_ += text.size() + 1;
        write_line({&text, 1});
    } else if (!std::exchange(has_dropped_replies_, true)) {
        listener_.report(
            notice(Severity::warning, Reason::protocol,
                   "keeps sending requests without reading its stdin; dropping our replies"));
    }
}

std::optional<mcp::Line> Process::next_line(std::string_view& bytes) {
    auto line = framer_->next(bytes);
    while (line && launcher_.remote() != nullptr && launcher_.remote()->take_own_line(line->text)) {
        line = framer_->next(bytes);
    }
    return line;
}

void Process::pause_output(bool paused) {
    is_paused_ = paused;
    if (upstream_) {
        upstream_->pause_output(paused);
    }
}

void Process::log_stray(std::string_view line) {
    transcript_.add_line("[stdout] ", line);
    journal_.observers().tell(&supervisor::Observer::on_stray, journal_, line);
}

void Process::on_started(int pid) {
    pid_ = pid;
    launcher_.note_started();
    listener_.on_started(pid);
}

void Process::on_spawn_failed(int code) {
    listener_.on_launch_failed(explain_exec_failure(definition_, code));
}

void Process::on_errors(std::string_view bytes) {
    transcript_.add(bytes);
    bytes.ends_with('\n') ? show_prompt_.set(never) : show_prompt_.set_after(prompt_delay);
}

void Process::on_output_closed() {
    if (launcher_.remote() == nullptr) {
        listener_.on_output("\n");  // the last line may lack it, but a supervisor's is cut short
    }
    listener_.on_news(What::output_closed, {});
}

void Process::on_exit(ProcessExit exit) {
    transcript_.finish();
    listener_.on_news(What::exited, exit);
}

void Process::on_gone() {
    scope_.guard([this] { transcript_.finish(); });
    scope_.loop().dispose(std::move(upstream_));
    close_input_.set(never);
    framer_.reset();
    pid_ = 0;
    listener_.on_news(What::tree_gone, {});
}

}  // namespace mcpvisor::supervisor
