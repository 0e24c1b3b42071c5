#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "files.hpp"
#include "mcpvisor/base/process.hpp"
#include "world.hpp"

namespace mcpvisor::sim {

inline constexpr std::string_view greeting = R"({"capabilities":{"tools":{},"resources":{}}})";

/// What a server's first tool says of the process that listed it.
struct Edition {
    unsigned code = 0;
    unsigned token = 0;
    unsigned roots = 0;

    /// With `look`, which is read-only, and `write`.
    std::string tools(bool has_late, bool has_unlocked = false) const;
    /// Nothing if none of these tools is the server's.
    static std::optional<Edition> of(std::string_view tools);
    bool operator==(const Edition&) const = default;
};

/// An MCP server of one era that objects to anything a real one would trip over.
class Server : Pinned {
public:
    Server(World& world, Files& files, mcp::Era era, unsigned token, Code code,
           std::function<void(std::string)> say);

    /// Checks a message at the moment that it is written to the pipe.
    void admit(const mcp::Message& message);
    /// Acts on it, once it has been read.
    void take(const mcp::Message& message);
    void say_goodbye();

    const Code& code() const { return code_; }
    const std::set<std::string>& subscriptions() const { return subscriptions_; }
    const std::string& level() const { return level_; }
    std::size_t listens() const { return listens_.size(); }
    std::size_t open_asks() const { return asks_.size(); }

    std::size_t size() const { return size_; }
    std::size_t first_size() const { return first_size_; }
    /// Itself, and the job that a call may have started, which ticks over once its work is done.
    std::vector<ProcessUse> processes() const;
    bool has_job_at_work() const {
        return job_began_ < world_.now - 10ms && world_.now < job_ends_;
    }
    bool has_withheld_tools() const { return has_withheld_tools_; }

    Edition edition() const { return {code_[0], token_, roots_}; }
    bool has_listed() const { return has_listed_; }
    bool owes_list() const { return !lists_owed_.empty(); }
    /// Whether it has what a successor would lack, apart from subscriptions and tasks.
    bool has_state() const { return took_stateful_call_ || job_began_ != never; }
    /// For all that its supervisor can tell, to which news takes a while.
    bool has_changed_after_call() const {
        return first_call_ - 1s < announced_at_ && first_call_ != never;
    }
    Instant last_call() const { return last_call_; }

private:
    void admit_in_era(const mcp::Message& message);
    void admit_errand(Errand& errand);
    void take_request(const mcp::Message& message);
    void take_call(const mcp::Message& message);
    void set_up();
    void ask_for_roots();
    void announce();
    void ask(std::string_view errand);
    void begin_task(const mcp::Message& message);
    void take_response(const mcp::Message& message);
    void answer(const std::string& id, const std::string& result);

    World& world_;
    Files& files_;
    mcp::Era era_;
    unsigned token_;
    Code code_;
    std::function<void(std::string)> say_;
    bool writes_data_;
    bool makes_tasks_;
    bool ignores_unsubscribes_;  ///< it obeys those that no client awaits, but in silence

    bool is_addressed_ = false;
    bool is_set_up_ = false;
    bool is_welcoming_ = false;
    bool is_excused_ = false;  ///< from its answer to the handshake
    bool is_initialized_ = false;
    bool is_era_fixed_ = false;
    std::set<std::string> subscriptions_;
    std::string level_;
    std::set<std::string> listens_;
    std::set<std::string> lists_owed_;
    std::map<std::string, std::string> asks_;  ///< the errand behind each
    unsigned next_ask_ = 0;
    Strings task_reports_;
    std::size_t size_ = world_.fault(10) ? 20 * mib : mib;
    std::size_t first_size_ = size_;
    Instant job_began_ = never;
    Instant job_ends_{};
    bool has_withheld_tools_ = false;
    bool has_listed_ = false;
    bool has_late_tool_ = false;
    bool has_unlocked_ = false;
    bool took_stateful_call_ = false;
    Instant announced_at_{};  ///< `never` if nobody was listening
    Instant first_call_ = never;
    Instant last_call_ = never;
    unsigned roots_ = 0;
};

}  // namespace mcpvisor::sim
