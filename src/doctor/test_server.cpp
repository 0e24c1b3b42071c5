#include "mcpvisor/doctor/test_server.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::doctor::test_server {
namespace {

constexpr unsigned lifetime_seconds = 60;

/// Left open across exec.
io::Fd append_to(const char* file) {
    return io::Fd(open(file, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR));
}

/// As a browser is: with no parent, in a session of its own, and deaf to SIGTERM.
void start_helper(bool hides) {
    const Pid child = fork();
    if (child < 0) {
        io::throw_errno("fork");
    }
    if (child > 0) {
        waitpid(child, nullptr, 0);
        return;
    }
    setsid();
    std::signal(SIGTERM, SIG_IGN);
    close(io::standard_input);
    close(io::standard_output);
    if (fork() == 0) {
        alarm(lifetime_seconds);
        if (hides) {
            close(io::standard_error);
            const std::array<char*, 1> no_variables{};
            execle(platform::own_program, "mcpvisor", std::string(command).c_str(), "wait", nullptr,
                   no_variables.data());
        }
        pause();
    }
    _exit(0);
}

void serve(const std::string& text) {
    bool is_greeted = false;
    const auto answer = [&](const mcp::Message& request) {
        if (request.method == mcp::Method::initialize) {
            is_greeted = true;
            return json::object({{"protocolVersion", json::member(request.body, "protocolVersion")},
                                 {"capabilities", "{}"},
                                 {"serverInfo", R"({"name":"test","version":"1"})"}});
        }
        if (json::member(request.body, "name") == R"("crash")") {
            io::write_all(append_to(crashes).get(), "!");
            _exit(1);
        }
        if (json::member(request.body, "name") == R"("wait")") {
            for (append_to(waiting); access(waiting, F_OK) == 0;) {
                std::this_thread::sleep_for(5ms);
            }
        }
        return json::object({{"code", json::quote(is_greeted ? text : "not greeted")}});
    };
    std::string line;
    for (char byte = 0; read(io::standard_input, &byte, 1) == 1;) {
        if (byte != '\n') {
            line += byte;
            continue;
        }
        if (const auto message = mcp::scan(line); message.is_request()) {
            io::write_all(io::standard_output, mcp::result(message.id, answer(message)) + "\n");
        }
        line.clear();
    }
}

}  // namespace

void run(const Strings& arguments) {
    alarm(lifetime_seconds);
    if (includes(arguments, "wait")) {
        pause();
    }
    const auto text = io::read_file(code, kib).value_or(std::string(broken));
    if (text == broken) {
        io::write_all(io::standard_error, text + "\n");
        _exit(1);
    }
    const io::Fd held = append_to(lock);
    if (flock(held.get(), LOCK_EX | LOCK_NB) != 0) {
        append_to(overlap);
    }
    start_helper(includes(arguments, "hide"));
    serve(text);
    _exit(0);
}

}  // namespace mcpvisor::doctor::test_server
