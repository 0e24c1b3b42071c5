#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/console/manual_client.hpp"
#include "mcpvisor/control/client.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::console {

/// The session of a command such as `call` with its server.
class Guest : ManualClient::Channel, Pinned {
public:
    struct Wishes {
        std::optional<Duration> timeout{};
        mcp::Era era = mcp::Era::unknown;
        Strings answers{};  ///< for the server's questions, in order
        Strings roots{};
        bool is_verbose = false;  ///< the server's output is shown as it comes
    };

    /// Attaches to any process of that name, or else to one that the daemon starts from a config.
    static std::unique_ptr<Guest> of(const std::string& name, const Strings& files, Wishes wishes,
                                     control::Warn warn);
    /// Starts that server, under a supervisor in this process.
    static std::unique_ptr<Guest> of(config::Definition definition, Wishes wishes);
    virtual ~Guest() = default;

    ManualClient& client() { return client_; }
    /// After the last request. A server of its own is gone when this returns.
    void leave();
    /// The one that has cut it short, if it was caught.
    virtual std::optional<io::Signal> signal() const { return std::nullopt; }
    /// The last lines that the server has printed since the greeting, or else since we came, and
    /// that nobody has been shown. What it prints once we leave pushes none out.
    std::string printed() const { return printed_.last_lines(); }

protected:
    explicit Guest(Wishes wishes);

    /// Call it once the loop exists; the timeout counts from here.
    void begin(io::Loop& loop);
    void take_message(std::string line);
    void take_output(std::string_view line);
    void show(std::string_view text) override;
    /// No more will come, and a request that waits throws this.
    void end(Error why);
    bool is_late() const { return loop_->now() >= deadline_; }

private:
    virtual void part() = 0;
    void on_greeted() override { printed_.reset(); }
    std::string receive() override;
    std::string answer(const Question& question) override;

    Wishes wishes_;
    io::Loop* loop_ = nullptr;
    Instant deadline_ = never;
    std::deque<std::string> inbox_;
    std::optional<Error> end_;
    secrets::Redactor no_secrets_;  ///< the supervisor has masked them
    telemetry::Transcript printed_{no_secrets_, [](std::string_view) {}};
    std::size_t answered_ = 0;
    bool has_left_ = false;
    ManualClient client_{*this, wishes_.era};
};

}  // namespace mcpvisor::console
