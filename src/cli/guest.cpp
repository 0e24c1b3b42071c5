#include "mcpvisor/console/guest.hpp"

#include <algorithm>
#include <limits>

#include "command.hpp"
#include "mcpvisor/console/library.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/mcp/json_value.hpp"

// tools, call, resources and prompts: one request to a live server, as its guest.
namespace mcpvisor::cli {
namespace {

console::Guest guest_for(const Arguments& arguments) {
    return {arguments.operands.front(), paths_of(arguments),
            arguments.has("--timeout") ? std::optional(timeout_of(arguments)) : std::nullopt,
            complain};
}

console::ManualClient& client_of(console::Guest& guest, const Arguments& arguments) {
    return guest.client(arguments.all("--answer"), paths_of(arguments, "--root"));
}

ExitStatus list_tools(const Arguments& arguments) {
    auto tools = guest_for(arguments).client().list();
    const bool is_one = arguments.operands.size() > 1;
    if (is_one) {
        tools = {console::tool_named(tools, arguments.operands.back())};
    }
    if (wants_json(arguments)) {
        Strings entries;
        std::ranges::transform(tools, std::back_inserter(entries), &console::Tool::json);
        print_json(json::with({}, {"tools"}, json::array(entries)));
    } else {
        print(is_one ? console::describe(tools.front()) : console::summarise(tools));
        complain(tools.empty() ? "it has no tools" : "");
    }
    return ExitStatus::done;
}

void print_result(std::string_view result, const Arguments& arguments) {
    if (wants_json(arguments)) {
        print_json(result);
    } else {
        print(console::render_result(result));
        io::try_write(io::standard_error, console::render_annotations(result));
    }
}

void save_if_asked(std::string_view result, const Arguments& arguments) {
    if (const auto file = arguments.last("--save")) {
        io::try_write(io::standard_error, console::save_binary(result, *file));
    }
}

ExitStatus call_tool(const Arguments& arguments) {
    const auto words = std::span(arguments.operands).subspan(2);
    console::needs_schema(words);  // a slip is reported before anything is started
    auto guest = guest_for(arguments);
    const auto result = client_of(guest, arguments).call(arguments.operands[1], words);
    const auto error = result.is_error ? json::member(result.json, "error") : "";
    if (error.empty() || wants_json(arguments)) {
        print_result(result.json, arguments);
    }
    complain(error.empty() ? "" : client::Rejection(error).what());
    complain(result.advice);
    if (!result.is_error) {
        save_if_asked(result.json, arguments);
    }
    return result.is_error ? ExitStatus::failed : ExitStatus::done;
}

template <console::Library::Shelf Shelf>
ExitStatus browse(const Arguments& arguments) {
    const auto rest = std::span(arguments.operands).subspan(1);
    const bool is_json = wants_json(arguments);
    if ((arguments.has("--complete") && rest.size() < 2) ||
        (arguments.has("--save") && rest.empty())) {
        throw Error("--save needs an entry to read, and --complete a KEY=START after that",
                    ExitStatus::usage);
    }
    console::needs_schema(rest.subspan(rest.empty() ? 0 : 1));
    auto guest = guest_for(arguments);
    console::Library library(client_of(guest, arguments), Shelf);
    if (rest.empty()) {
        const auto listing = library.list();
        is_json ? print_json(listing.json) : print(listing.text);
        complain(listing.text.empty() && !is_json ? "it has none" : "");
    } else if (arguments.has("--complete")) {
        const auto words = library.suggest(rest.front(), rest.subspan(1));
        is_json ? print_json(json::write(words)) : print(console::render_text(join(words, "\n")));
    } else {
        const auto result = library.fetch(rest.front(), rest.subspan(1));
        print_result(result, arguments);
        save_if_asked(result, arguments);
    }
    return ExitStatus::done;
}

Options guest_options() {
    return {config_option,
            {"--timeout", "TIME", "How long to wait for the answer [no limit]"},
            json_option};
}

Options request_options(bool completes) {
    auto options = guest_options();
    options.insert(options.end(),
                   {{"--answer", "TEXT", "For the server's next form or sampling; repeatable"},
                    {"--root", "FOLDER", "A root to give it; repeatable"},
                    {"--save", "FILE", "Write the result's images, sounds and blobs"}});
    if (completes) {
        options.push_back({"--complete", "", "List the server's values for the last KEY=START"});
    }
    return options;
}

}  // namespace

Command tools_command() {
    return {.name = "tools",
            .summary = "List a server's tools",
            .usages = {"NAME [TOOL] [OPTIONS]"},
            .options = guest_options(),
            .examples = {{"Also of a server that your editor is using", "mcpvisor tools weather"},
                         {"One tool, with its arguments", "mcpvisor tools weather forecast"}},
            .operands = {1, 2},
            .run = list_tools};
}

Command call_command() {
    return {.name = "call",
            .summary = "Call a tool of a server's latest build",
            .usages = {"NAME TOOL [KEY=VALUE]... [OPTIONS]", "NAME TOOL JSON [OPTIONS]"},
            .options = request_options(false),
            .examples = {{"Values are typed by the tool's schema",
                          "npm run build && mcpvisor call weather forecast city=Oslo days=3"},
                         {"The raw result",
                          R"(mcpvisor call weather forecast '{"city": "Oslo"}' --json)"}},
            .operands = {2, std::numeric_limits<std::size_t>::max()},
            .run = call_tool};
}

Command resources_command() {
    return {.name = "resources",
            .summary = "List a server's resources, or read one",
            .usages = {"NAME [URI] [KEY=VALUE]... [OPTIONS]"},
            .options = request_options(true),
            .examples = {{"With its templates", "mcpvisor resources notes"},
                         {"Fill in a template", "mcpvisor resources notes 'note://{id}' id=7"}},
            .operands = {1, std::numeric_limits<std::size_t>::max()},
            .run = browse<console::Library::Shelf::resources>};
}

Command prompts_command() {
    return {.name = "prompts",
            .summary = "List a server's prompts, or get one",
            .usages = {"NAME [PROMPT] [KEY=VALUE]... [OPTIONS]"},
            .options = request_options(true),
            .examples = {{"Its messages", "mcpvisor prompts notes plan city=Oslo"},
                         {"What could follow", "mcpvisor prompts notes plan city=O --complete"}},
            .operands = {1, std::numeric_limits<std::size_t>::max()},
            .run = browse<console::Library::Shelf::prompts>};
}

}  // namespace mcpvisor::cli
