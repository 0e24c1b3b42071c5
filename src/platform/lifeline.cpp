#include "lifeline.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/keeper.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::platform::keeper {

Started start(const Brief& brief, Command command, std::array<int, 3> standard) {
    auto [near_end, far_end] = io::make_socket_pair(SOCK_STREAM);
    fcntl(near_end.get(), F_SETFL, O_NONBLOCK);
    fcntl(far_end.get(), F_SETFL, O_NONBLOCK);
    command.environment.erase(containers_variable);
    if (brief.containers) {
        command.environment[containers_variable] = brief.containers->serialize();
    }
    command.environment[std::string(tree_marker)] = brief.marker;
    command.argv.insert(command.argv.begin(),
                        {std::string(name), std::to_string(far_end.get()), brief.record,
                         brief.policy.serialize(), std::exchange(command.program, own_program)});
    Child keeper(command, {.standard = standard, .extra_fd = far_end.get()});
    if (keeper.error()) {
        io::throw_failure("start a process", keeper.error());
    }
    return {keeper.release(), std::move(near_end)};
}

Started start_for_containers(const Brief& brief) {
    return start(brief, {.program = "", .argv = {""}, .cwd = "", .environment = {}},
                 Inheritance().standard);
}

void give(Order order, const io::Fd& lifeline) {
    const DatedOrder dated{order, std::chrono::steady_clock::now()};
    send(lifeline.get(), &dated, sizeof dated, MSG_NOSIGNAL);
}

Heard take_report(const io::Fd& lifeline, Report& report) {
    auto count = read(lifeline.get(), &report, sizeof report);
    while (count < 0 && errno == ECONNRESET) {  // a reset comes ahead of the last reports
        count = read(lifeline.get(), &report, sizeof report);
    }
    if (count == sizeof report) {
        return Heard::report;
    }
    return count < 0 && errno == EAGAIN ? Heard::nothing_yet : Heard::end;
}

std::optional<DatedOrder> Lifeline::take_order() {
    DatedOrder order;
    if (read(socket_.get(), &order, sizeof order) > 0) {
        return order;
    }
    socket_ = {};
    return std::nullopt;
}

void Lifeline::report(Report::Kind kind, int value, std::string_view text) const {
    Report message{kind, value};
    text.copy(message.text.data(), message.text.size() - 1);
    send(socket_.get(), &message, sizeof message, MSG_NOSIGNAL);
}

void Lifeline::report(Report::Kind kind, const ProcessInfo& process) {
    constexpr std::size_t most_named = 32;
    if (named_++ < most_named) {
        report(kind, process.pid, process.name);
    }
}

}  // namespace mcpvisor::platform::keeper
