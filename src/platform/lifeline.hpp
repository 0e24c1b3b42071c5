#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "containers.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/process.hpp"

// What a supervisor and a keeper say to each other. Each is written whole, and all that a tree can
// cause fits in a socket's buffer.
namespace mcpvisor::platform::keeper {

/// In the keeper's environment: its tree's `Containers`.
inline constexpr const char* containers_variable = "MCPVISOR_CONTAINERS";

enum class Order : char {
    note_starting = 'S',  ///< the server has yet to answer
    note_answered = 'A',
    note_input_closed = 'C',
    expect_no_successor = 'N',
    terminate = 'T',
    kill = 'K',
};

struct DatedOrder {
    Order order{};
    Instant sent{};
};

struct Report {
    enum class Kind : std::uint8_t {
        started,
        spawn_failed,
        exited,
        exited_with_tree,  ///< by itself, after the keeper was signalled
        killed_escapee,
        cannot_signal,
        awaiting_container,  ///< an earlier one, before the server is started
        unknown_container,
        stopping_containers,  ///< again every second
        stopped_containers,
        spared_helper,
        released,  ///< its last: nothing is left that the supervisor need wait for
    };

    Kind kind{};
    int value = 0;  ///< a pid, an `errno` value, a wait status or a `Containers::Outcome`
    std::array<char, 184> text{};  ///< a process's name, or the words for an outcome
};

/// What a keeper is told of its tree.
struct Brief {
    std::string marker;
    std::string record;
    KillPolicy policy;
    std::optional<Containers> containers;
};

struct Started {
    pid_t pid;
    io::Fd lifeline;  ///< the supervisor's end, which never blocks
};

/// Throws if it can't be.
Started start(const Brief& brief, Command command, std::array<int, 3> standard);
/// One that only stops the containers that a killed keeper left, since that blocks.
Started start_for_containers(const Brief& brief);

void give(Order order, const io::Fd& lifeline);
enum class Heard : std::uint8_t { report, nothing_yet, end };
Heard take_report(const io::Fd& lifeline, Report& report);

/// The keeper's end.
class Lifeline {
public:
    explicit Lifeline(io::Fd socket) : socket_(std::move(socket)) {}

    int descriptor() const { return socket_.get(); }
    bool is_broken() const { return !socket_; }
    /// Once it is readable. Nothing if it has broken.
    std::optional<DatedOrder> take_order();
    void report(Report::Kind kind, int value = 0, std::string_view text = {}) const;
    /// Only the first few are passed on.
    void report(Report::Kind kind, const ProcessInfo& process);

    void release() {
        report(Report::Kind::released);
        socket_ = {};
    }

private:
    io::Fd socket_;
    std::size_t named_ = 0;
};

}  // namespace mcpvisor::platform::keeper
