#include "supervisors.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/io/stream.hpp"

namespace mcpvisor::cli {

void take_notifications(control::Client& client, std::function<void(std::string_view)> take) {
    client.on_notification = [take = std::move(take)](const std::string& /*socket*/,
                                                      const mcp::Message& message) {
        if (message.method_name == R"("dropped")") {
            complain(fmt::format("{} lines were dropped, as they weren't read in time",
                                 json::member(message.body, "count")));
        } else {
            take(message.body);
        }
    };
}

void follow(control::Client& client) {
    io::Loop& loop = client.scope().loop();
    const io::Stream output(loop, io::standard_output, {.broken = [&] { loop.stop(); }});
    loop.run();
}

void follow_all(control::Client& client, std::string method, const std::string& params,
                std::string_view notice) {
    client.subscribe(std::move(method), params, [=](control::Answers answers) {
        const bool is_whole = control::keep_results(answers, complain);
        complain(answers.empty() && is_whole ? "no mcpvisor is running; waiting for one" : notice);
    });
    follow(client);
}

}  // namespace mcpvisor::cli
