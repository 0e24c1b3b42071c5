#include "process.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace mcpvisor::sim {

using lifecycle::News;

Process::Process(World& world, Files& files, mcp::Era era, unsigned token, Handlers handlers)
    : world_(world),
      handlers_(std::move(handlers)),
      server_(world, files, era, token, files.runnable().value_or(Code{}),
              [this](std::string line) { say(std::move(line)); }),
      ignores_eof_(world.fault(3)),
      ignores_sigterm_(world.fault(4)),
      has_helper_(world.fault(3)) {
    reads_at_ = world.now + world.up_to(world.fault(8) ? 200s : 500ms);
    if (world.fault(15)) {
        is_alive_ = has_helper_ = false;
        tell(News::What::spawn_failed);
        tell(News::What::tree_gone);
    } else if (!files.runnable()) {
        // It reads nothing first, so broken code never serves.
        inward([this] { exit({.code = 1}); });
    } else if (world.fault(10)) {  // a launcher that leaves its child to serve
        has_told_exit_ = true;
        tell(News::What::exited);
    }
}

void Process::write(const std::string& line) {
    require(!is_input_closed_, "protocol", "a write to a closed stdin");
    const bool has_code = server_.code() != Code{};
    if (has_code) {
        server_.admit(mcp::scan(line));
    } else if (Errand* errand = world_.errand_of(mcp::scan(line))) {
        errand->is_with_process = true;
    }
    inward([this, line] { server_.take(mcp::scan(line)); });
}

void Process::close_input() {
    is_input_closed_ = true;
    if (!ignores_eof_) {
        inward([this] { quit({}); });
    }
}

void Process::terminate() {
    if (!ignores_sigterm_) {
        world_.within(4s, [this] { quit({.signal = 15, .signal_name = "SIGTERM"}); });
        world_.within(4s, [this] { end_helper(); });
    }
}

void Process::kill() {
    was_killed_ = true;
    const bool is_unkillable = world_.fault(4);
    world_.at(world_.now + world_.up_to(is_unkillable ? 60s : 10ms) + (is_unkillable ? 4s : 0s),
              [this] {
                  exit({.signal = 9, .signal_name = "SIGKILL"});
                  end_helper();
              });
}

void Process::crash() {
    const ProcessExit how{.code = static_cast<int>(world_.below(3))};
    world_.one_in(2) ? quit(how) : exit(how);
}

void Process::close_output() {
    if (is_alive_ && !std::exchange(is_output_closed_, true)) {
        tell(News::What::output_closed);
    }
}

void Process::freeze() {
    reads_at_ = std::max(reads_at_, world_.now + world_.up_to(200s));
}

void Process::babble() {
    constexpr std::array junk{"Listening on stdio",
                              R"({"level":"info","id":1})",
                              "[1,2,3]",
                              R"({"jsonrpc":"2.0","id":1,"result":)",
                              R"({"jsonrpc":"2.0","id":999999,"result":{}})",
                              "\r"};
    say(junk.at(world_.below(junk.size())));
}

void Process::say(std::string line) {
    if (!is_alive_ || is_output_closed_) {
        return;
    }
    line += '\n';
    if (const auto cut = world_.fault(4) ? world_.below(line.size()) : 0; cut > 0) {
        outward([this, bytes = line.substr(0, cut)] { handlers_.output(bytes); });
        line.erase(0, cut);
    }
    outward([this, bytes = std::move(line)] { handlers_.output(bytes); });
}

void Process::quit(ProcessExit exit) {
    server_.say_goodbye();
    this->exit(exit);
}

void Process::exit(ProcessExit exit) {
    if (!is_alive_) {
        return;
    }
    // Either news may come first, and a helper may hold stdout open.
    const bool holds_output = has_helper_ && !has_told_exit_ && !exit.succeeded();
    if (!holds_output && world_.one_in(2)) {
        close_output();
    }
    if (!std::exchange(has_told_exit_, true)) {
        tell(News::What::exited, exit);
    }
    if (!holds_output) {
        close_output();
    }
    is_alive_ = false;
    if (!has_helper_) {
        tell(News::What::tree_gone);
    }
}

void Process::end_helper() {
    if (std::exchange(has_helper_, false) && !is_alive_) {
        tell(News::What::tree_gone);
    }
}

void Process::tell(News::What what, ProcessExit exit) {
    outward([this, what, exit] { handlers_.news(what, exit); });
}

void Process::inward(std::function<void()> action) {
    reads_at_ = std::max(reads_at_, world_.now + world_.up_to(5ms));
    world_.at(reads_at_, [this, action = std::move(action)] {
        if (is_alive_) {
            action();
        }
    });
}

void Process::outward(std::function<void()> action) {
    is_heard_at_ = std::max(is_heard_at_, world_.now + world_.up_to(20ms));
    world_.at(is_heard_at_, std::move(action));
}

}  // namespace mcpvisor::sim
