#include "mcpvisor/platform/process_tree.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "keeper_link.hpp"
#include "mcpvisor/command/running.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/io/stream.hpp"
#include "reaper.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

/// While a server has yet to answer, its keeper looks for its container at doubling intervals.
constexpr Duration first_look_interval = 250ms;
constexpr Duration last_look_interval = 64s;

/// A command and all that it starts, as seen from outside: its pipes, and what it uses. Its life
/// and end are its keeper's business.
class ProcessTree final : public io::Upstream {
public:
    ProcessTree(io::Scope scope, Reaper& reaper, const std::string& runtime_folder, TreePlan plan,
                Observer& observer)
        : scope_(scope),
          observer_(observer),
          keeper_(scope, reaper, observer,
                  {.read_to_end = [this] { read_to_end(); }, .gone = [this] { finish(); }}),
          next_look_(scope, [this] { ask_for_look(); }) {
        io::Pipe input = io::make_pipe();
        io::Pipe output = io::make_pipe();
        io::Pipe errors = io::make_pipe();
        // The last descriptors are for callers, or nobody could tell a full daemon to stop a
        // server.
        if (const int limit = getdtablesize();
            errors.write.get() >= limit - std::min(32, limit / 3)) {
            io::throw_failure("start a process", make_error_code(std::errc::too_many_files_open));
        }

        input_.emplace(scope, std::move(input.write),
                       io::Stream::Handlers{.drained = [this] { observer_.on_input_drained(); }});
        output_.emplace(scope, std::move(output.read),
                        io::Stream::Handlers{.data = [this](auto bytes) { take_output(bytes); },
                                             .end =
                                                 [this] {
                                                     keeper_.read_reports();  // they may say why
                                                     observer_.on_output_closed();
                                                 }});
        errors_.emplace(
            scope, std::move(errors.read),
            io::Stream::Handlers{.data = [this](auto bytes) { observer_.on_errors(bytes); }});

        keeper_.start(std::move(plan), runtime_folder,
                      {input.read.get(), output.write.get(), errors.write.get()});
    }

    void write_line(Pieces pieces) override {
        input_->write_line(pieces);
        if (talk_ == Talk::none) {
            talk_ = Talk::addressed;
            next_look_.set_after(look_interval_);
        }
    }

    std::size_t queued() const override { return input_->queued(); }
    bool has_read_input() const override { return input_->is_all_read(); }
    void pause_output(bool paused) override { output_->pause(paused); }

    void read_errors() override {
        scope_.guard([&] { errors_->drain(); });
    }

    void close_input() override {
        keeper_.order(keeper::Order::note_input_closed);
        input_->finish();
    }

    void pass_signal(io::Signal signal) override {
        if (const auto server = keeper_.server()) {
            send_signal(*server, number_of(signal));
        }
    }

    void expect_no_successor() override { keeper_.order(keeper::Order::expect_no_successor); }
    void terminate() override { keeper_.order(keeper::Order::terminate); }
    void kill() override { keeper_.order(keeper::Order::kill); }

    std::size_t memory(Measure measure) const override {
        std::size_t bytes = 0;
        for (const auto& process : keeper_.members()) {
            bytes +=
                measure == Measure::resident ? process.resident_bytes : proportional_size(process);
        }
        return bytes;
    }

    bool is_debugged() const override {
        return std::ranges::any_of(keeper_.members(), [](const ProcessInfo& process) {
            return is_traced(process.pid) || command::invites_debugger(arguments_of(process.pid),
                                                                       environment_of(process.pid));
        });
    }

    std::vector<ProcessUse> processes() const override {
        std::vector<ProcessUse> uses;
        for (const auto& process : keeper_.members()) {
            if (!process.is_dead) {
                uses.push_back({process.pid, process.started, age_of(process), process.cpu});
            }
        }
        return uses;
    }

    std::vector<ProcessView> views() const override {
        constexpr std::size_t most_viewed = 12;
        std::vector<ProcessView> views;
        for (const auto& process : keeper_.members()) {
            if (auto words = arguments_of(process.pid);
                !words.empty() && views.size() < most_viewed) {
                const Duration age = age_of(process);
                views.push_back({std::move(words), working_folder_of(process.pid),
                                 environment_of(process.pid),
                                 std::chrono::system_clock::now() - age, process.pid,
                                 process.parent, stdio_of(process.pid).input});
            }
        }
        return views;
    }

    Environment environment() const override {
        const auto server = keeper_.server();
        return server ? environment_of(server->pid) : Environment{};
    }

private:
    void take_output(std::string_view bytes) {
        // Not at the first byte, which may be a wrapper's banner.
        if (talk_ != Talk::answered && contains(bytes, "jsonrpc")) {
            talk_ = Talk::answered;
            next_look_.set(never);
            keeper_.order(keeper::Order::note_answered);
        }
        observer_.on_output(bytes);
    }

    void ask_for_look() {
        keeper_.order(keeper::Order::note_starting);
        if (look_interval_ < last_look_interval) {
            next_look_.set_after(look_interval_ *= 2);
        }
    }

    void read_to_end() {
        read_errors();
        scope_.guard([&] { output_->drain(); });
    }

    void finish() {
        next_look_.set(never);
        read_to_end();
        for (auto* stream : {&input_, &output_, &errors_}) {
            (*stream)->close();
        }
        observer_.on_gone();
    }

    io::Scope scope_;
    Observer& observer_;
    KeeperLink keeper_;
    std::optional<io::Stream> input_;
    std::optional<io::Stream> output_;
    std::optional<io::Stream> errors_;
    enum class Talk : std::uint8_t { none, addressed, answered } talk_ = Talk::none;
    io::Timer next_look_;
    Duration look_interval_ = first_look_interval;
};

}  // namespace

ProcessTrees::ProcessTrees(io::Loop& loop) : reaper_(std::make_unique<Reaper>(loop)) {}

ProcessTrees::~ProcessTrees() = default;

std::unique_ptr<io::Upstream> ProcessTrees::launch(io::Scope scope, TreePlan plan,
                                                   io::Upstream::Observer& observer) {
    return std::make_unique<ProcessTree>(scope, *reaper_, runtime_folder, std::move(plan),
                                         observer);
}

}  // namespace mcpvisor::platform
