#include "mcpvisor/doctor/test_server.hpp"

#include <cstdlib>
#include <thread>
#include <tuple>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::doctor::test_server {
namespace {

[[noreturn]] void live_a_minute() {
    std::this_thread::sleep_for(1min);
    std::_Exit(1);
}

/// Empty if another has it, or if locks don't work here, which the trial finds for itself.
io::Fd take_lock() {
    try {
        return io::try_lock(lock);
    } catch (const Error&) {
        return {};
    }
}

/// As a browser is: with no parent, in a session of its own, and deaf to a request to stop.
void start_helper(const io::Fd& held, bool hides) {
    constexpr int nothing = platform::Inheritance::nothing;
    platform::Child starter({.program = platform::own_program,
                             .argv = {"mcpvisor", std::string(command), "helper"},
                             .cwd = io::working_folder(),
                             .environment = hides ? Environment{} : io::own_environment()},
                            {.standard = {nothing, nothing, hides ? nothing : io::standard_error},
                             .extra_fd = held.get()});
    if (starter.error()) {
        io::throw_failure("start a helper", starter.error());
    }
    if (const auto exit = starter.wait(); !exit.succeeded()) {
        throw Error("its helper " + exit.describe());
    }
}

void serve(const std::string& text) {
    bool is_greeted = false;
    const auto answer = [&](const mcp::Message& request) {
        if (request.method == mcp::Method::initialize) {
            is_greeted = true;
            return json::write(
                {{"protocolVersion", json::unquote(json::member(request.body, "protocolVersion"))},
                 {"capabilities", json::Value::object()},
                 {"serverInfo", {{"name", "test"}, {"version", "1"}}}});
        }
        const auto tool = json::unquote(json::member(request.body, "name"));
        if (tool == "crash") {
            std::ignore = io::append_to_private_file(crashes, "!");
            std::_Exit(1);
        }
        if (tool == "wait") {
            std::ignore = io::append_to_private_file(waiting, "");
            while (io::status_of(waiting)) {
                std::this_thread::sleep_for(5ms);
            }
        }
        return json::write({{"code", is_greeted ? text : "not greeted"}});
    };
    mcp::Framer framer(mib);
    for (std::string bytes; !(bytes = io::read_some(io::standard_input)).empty();) {
        for (std::string_view rest = bytes; const auto line = framer.next(rest);) {
            if (const auto message = mcp::scan(line->text); message.is_request()) {
                io::try_write(io::standard_output, mcp::result(message.id, answer(message)) + "\n");
            }
        }
    }
}

}  // namespace

void run(const Strings& arguments) {
    if (includes(arguments, "helper")) {
        platform::ignore_requests_to_stop();
        platform::detach("mcpvisor");
        live_a_minute();
    }
    std::thread(live_a_minute).detach();
    const auto text = io::read_file(code, kib).value_or(std::string(broken));
    if (text == broken) {
        io::try_write(io::standard_error, text + "\n");
        std::_Exit(1);
    }
    const io::Fd held = take_lock();
    if (!held) {
        std::ignore = io::append_to_private_file(overlap, "");
    }
    start_helper(held, includes(arguments, "hide"));
    serve(text);
    std::_Exit(0);
}

}  // namespace mcpvisor::doctor::test_server
