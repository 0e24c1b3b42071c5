#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"

namespace mcpvisor::doctor {

/// A client of one `mcpvisor run` of the test server, with a scratch folder that is also its home.
/// It blocks, and throws an `Error` that says what it waited for in vain.
class Trial : Pinned {
public:
    explicit Trial(bool server_hides);
    ~Trial();

    void start(std::string_view code);
    void build(std::string_view code) const;
    /// Returns its id.
    int send(std::string_view tool);
    /// The whole line. Throws if any request gets a second answer.
    std::string answer(int id);
    /// Throws unless that call is answered by that code.
    void expect_code(int id, std::string_view code);
    void expect_code(std::string_view code) { expect_code(send("tell"), code); }
    /// Returns once the server is at work on a call, which it ends at `release`.
    int hold_call();
    void release() const;

    void leave() { input_ = {}; }
    void kill() { supervisor_.reset(); }
    void expect_nothing_left();
    /// Nothing if the server hasn't made it.
    std::optional<std::string> file(const char* name) const;

private:
    int request(std::string_view method, std::string_view params);
    bool read_answers();
    std::string path_of(std::string_view name) const;
    bool is_locked() const;
    bool has_keeper() const;
    void await(const std::function<bool()>& condition, std::string_view otherwise) const;
    [[noreturn]] void give_up(std::string_view what) const;

    bool server_hides_;
    io::ScratchFolder folder_;
    std::optional<platform::Child> supervisor_;
    io::Fd input_;
    io::Fd output_;
    std::string unread_;
    std::map<std::string, std::string> answers_;
    int last_id_ = 0;
};

}  // namespace mcpvisor::doctor
