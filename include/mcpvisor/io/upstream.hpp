#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <system_error>
#include <vector>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/process.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/signal.hpp"

namespace mcpvisor::io {

/// One launch of whatever answers as a server.
class Upstream : Pinned {
public:
    /// Called from the loop only, never from within a method of the upstream but `read_errors`.
    class Observer {
    public:
        virtual void on_started(Pid pid) = 0;
        virtual void on_spawn_failed(std::error_code error) = 0;
        /// The same, where it came to no process.
        virtual void on_unreachable(const Error& /*error*/) {}
        virtual void on_output(std::string_view bytes) = 0;
        virtual void on_output_closed() = 0;
        virtual void on_errors(std::string_view bytes) = 0;
        virtual void on_input_drained() = 0;
        /// All that it wrote has been passed on by now.
        virtual void on_exit(ProcessExit exit) = 0;
        /// Its processes are gone, and what it has in a container engine is being stopped.
        virtual void on_containers_left() {}
        virtual void on_event(Event event) = 0;
        /// The last call. Destroy the upstream with `Loop::dispose`.
        virtual void on_gone() = 0;

    protected:
        ~Observer() = default;
    };

    virtual ~Upstream() = default;

    virtual void write_line(Pieces pieces) = 0;
    virtual std::size_t queued() const = 0;
    /// Whether it has taken all that was written; false if there is no telling.
    virtual bool has_read_input() const { return false; }
    virtual void pause_output(bool paused) = 0;
    /// Passes on, now, what it has written to stderr. That pipe may be read later than its stdout.
    virtual void read_errors() {}
    virtual void close_input() = 0;
    /// To the launched process alone, before it returns.
    virtual void pass_signal(io::Signal /*signal*/) {}
    /// No successor waits for its end, which may leave running what others still use.
    virtual void expect_no_successor() {}
    virtual void terminate() = 0;
    virtual void kill() = 0;
    enum class Measure : std::uint8_t {
        resident,
        proportional,  ///< a shared page counts in part, so that sums are true
    };
    virtual bool is_debugged() const { return false; }
    /// Parents first, without those that would be spared.
    virtual std::vector<ProcessUse> processes() const { return {}; }
    /// Of the first few of those. The rest are the server's own children.
    virtual std::vector<ProcessView> views() const { return {}; }
    /// What the launched process was given, or the one that it handed over to.
    virtual Environment environment() const { return {}; }
    /// Of all its processes.
    virtual std::size_t memory(Measure /*measure*/) const { return 0; }
};

}  // namespace mcpvisor::io
