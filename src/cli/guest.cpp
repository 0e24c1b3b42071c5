#include "mcpvisor/console/guest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>

#include "command.hpp"
#include "mcpvisor/console/library.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/mcp/json_value.hpp"

// tools, call, resources and prompts: one request, as the guest of a live server or of a command.
namespace mcpvisor::cli {
namespace {

/// The operands that aren't the server's name.
console::Words request_of(const Arguments& arguments) {
    return std::span(arguments.operands).subspan(arguments.command ? 0 : 1);
}

/// Reports a slip before anything is started. A stray word may come of mixing the two forms.
void check_values(const Arguments& arguments, std::string_view verb, std::string_view subject) {
    const auto request = request_of(arguments);
    const auto values = request.subspan(request.empty() ? 0 : 1);
    try {
        console::needs_schema(values);
    } catch (const Error& error) {
        if (trim(values.front()).find_first_of("{[") == 0) {
            throw;
        }
        auto failure = error.failure();
        failure.fix += fmt::format(
            ", and {2}: mcpvisor {0} NAME {1} …, or mcpvisor {0} {1} … -- COMMAND", verb, subject,
            arguments.command ? "give no server's name with a command" : "put -- before a command");
        throw Error(failure, error.status());
    }
}

std::unique_ptr<console::Guest> guest_for(const Arguments& arguments) {
    console::Guest::Wishes wishes{
        .timeout = arguments.has("--timeout") ? std::optional(timeout_of(arguments)) : std::nullopt,
        .era = era_of(arguments),
        .answers = arguments.all("--answer"),
        .roots = paths_of(arguments, "--root"),
        .is_verbose = arguments.has("--verbose")};
    auto definition = read_one_off(arguments);
    return definition ? console::Guest::of(std::move(*definition), std::move(wishes))
                      : console::Guest::of(arguments.operands.front(), paths_of(arguments),
                                           std::move(wishes), complain);
}

/// Prints the outcome of a visit.
using Show = std::function<ExitStatus()>;

/// The guest leaves before anything is shown, so that a slow reader keeps no server alive.
ExitStatus visit(const Arguments& arguments,
                 const std::function<Show(console::ManualClient&)>& ask) {
    const auto guest = guest_for(arguments);
    Show show;
    try {
        show = ask(guest->client());
    } catch (const Error& error) {
        show = [error] {
            complain(error.what());
            return error.status();
        };
    }
    guest->leave();
    const auto status = show();
    if (const auto signal = guest->signal()) {
        io::die_of(*signal);
    }
    if (const auto output = guest->printed();
        !output.empty() && status != ExitStatus::done && status != ExitStatus::usage) {
        complain(std::string(mcp::output_heading) + output);
    }
    return status;
}

void print_tools(const console::Tools& tools, bool is_one, const Arguments& arguments) {
    if (wants_json(arguments)) {
        Strings entries;
        std::ranges::transform(tools, std::back_inserter(entries), &console::Tool::json);
        print_json(json::with({}, {"tools"}, json::array(entries)));
    } else {
        print(is_one ? console::describe(tools.front()) : console::summarise(tools));
        complain(tools.empty() ? "it has no tools" : "");
    }
}

ExitStatus list_tools(const Arguments& arguments) {
    const auto wanted = request_of(arguments);
    return visit(arguments, [&](console::ManualClient& client) {
        return [&, tools = client.list()] {
            print_tools(
                wanted.empty() ? tools : console::Tools{console::tool_named(tools, wanted.front())},
                !wanted.empty(), arguments);
            return ExitStatus::done;
        };
    });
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

ExitStatus print_call(const console::ManualClient::Result& result, const Arguments& arguments) {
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

ExitStatus call_tool(const Arguments& arguments) {
    const auto words = request_of(arguments);
    check_values(arguments, "call", "TOOL");
    return visit(arguments, [&](console::ManualClient& client) {
        return [&, result = client.call(words.front(), words.subspan(1))] {
            return print_call(result, arguments);
        };
    });
}

Show look_up(console::Library library, const Arguments& arguments) {
    const auto rest = request_of(arguments);
    const bool is_json = wants_json(arguments);
    if (rest.empty()) {
        return [is_json, listing = library.list()] {
            is_json ? print_json(listing.json) : print(listing.text);
            complain(listing.text.empty() && !is_json ? "it has none" : "");
            return ExitStatus::done;
        };
    }
    if (arguments.has("--complete")) {
        return [is_json, words = library.suggest(rest.front(), rest.subspan(1))] {
            is_json ? print_json(json::write(words))
                    : print(console::render_text(join(words, "\n")));
            return ExitStatus::done;
        };
    }
    return [&arguments, result = library.fetch(rest.front(), rest.subspan(1))] {
        print_result(result, arguments);
        save_if_asked(result, arguments);
        return ExitStatus::done;
    };
}

template <console::Library::Shelf Shelf>
ExitStatus browse(const Arguments& arguments) {
    const auto rest = request_of(arguments);
    if ((arguments.has("--complete") && rest.size() < 2) ||
        (arguments.has("--save") && rest.empty())) {
        throw Error("--save needs an entry to read, and --complete a KEY=START after that",
                    ExitStatus::usage);
    }
    constexpr bool is_prompts = Shelf == console::Library::Shelf::prompts;
    check_values(arguments, is_prompts ? "prompts" : "resources", is_prompts ? "PROMPT" : "URI");
    return visit(arguments, [&](console::ManualClient& client) {
        return look_up({client, Shelf}, arguments);
    });
}

Options guest_options() {
    return Options{config_option,
                   {"--timeout", "TIME", "How long to wait for the answer [no limit]"},
                   era_option,
                   json_option,
                   {"--verbose", "", "Show all that the server prints, and not just on a failure",
                    'v'}} +
           one_off_options();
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
            .usages = {"NAME [TOOL] [OPTIONS]", "[TOOL] [OPTIONS] -- COMMAND [ARGUMENT]..."},
            .options = guest_options(),
            .examples = {{"Also of a server that your editor is using", "mcpvisor tools weather"},
                         {"One tool, with its arguments", "mcpvisor tools weather forecast"},
                         {"Of a command, with no config", "mcpvisor tools -- node dist/index.js"}},
            .operands = {1, 2},
            .may_take_command = true,
            .run = list_tools};
}

Command call_command() {
    return {.name = "call",
            .summary = "Call a tool of a server's latest build",
            .usages = {"NAME TOOL [KEY=VALUE]... [OPTIONS]", "NAME TOOL JSON [OPTIONS]",
                       "TOOL [KEY=VALUE]... [OPTIONS] -- COMMAND [ARGUMENT]..."},
            .options = request_options(false),
            .examples = {{"Values are typed by the tool's schema",
                          "npm run build && mcpvisor call weather forecast city=Oslo days=3"},
                         {"The raw result",
                          R"(mcpvisor call weather forecast '{"city": "Oslo"}' --json)"},
                         {"Start a command, call it, and leave nothing",
                          "mcpvisor call forecast city=Oslo -- node dist/index.js"}},
            .operands = {2, std::numeric_limits<std::size_t>::max()},
            .may_take_command = true,
            .run = call_tool};
}

Command resources_command() {
    return {.name = "resources",
            .summary = "List a server's resources, or read one",
            .usages = {"NAME [URI] [KEY=VALUE]... [OPTIONS]",
                       "[URI] [KEY=VALUE]... [OPTIONS] -- COMMAND [ARGUMENT]..."},
            .options = request_options(true),
            .examples = {{"With its templates", "mcpvisor resources notes"},
                         {"Fill in a template", "mcpvisor resources notes 'note://{id}' id=7"}},
            .operands = {1, std::numeric_limits<std::size_t>::max()},
            .may_take_command = true,
            .run = browse<console::Library::Shelf::resources>};
}

Command prompts_command() {
    return {.name = "prompts",
            .summary = "List a server's prompts, or get one",
            .usages = {"NAME [PROMPT] [KEY=VALUE]... [OPTIONS]",
                       "[PROMPT] [KEY=VALUE]... [OPTIONS] -- COMMAND [ARGUMENT]..."},
            .options = request_options(true),
            .examples = {{"Its messages", "mcpvisor prompts notes plan city=Oslo"},
                         {"What could follow", "mcpvisor prompts notes plan city=O --complete"}},
            .operands = {1, std::numeric_limits<std::size_t>::max()},
            .may_take_command = true,
            .run = browse<console::Library::Shelf::prompts>};
}

}  // namespace mcpvisor::cli
