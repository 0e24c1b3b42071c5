#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "line.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/console/library.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/environment.hpp"
#include "responder.hpp"
#include "terminal.hpp"

namespace mcpvisor::console {

/// The console's commands for all of the protocol that isn't a tool.
class Explorer {
public:
    static constexpr std::string_view help =
        R"(:resources [URI]      List resources and templates, or read one
:prompts [PROMPT]     List the prompts, or get one; these two take key=value too
:subscribe URI        Show its updates, until :unsubscribe URI
:level LEVEL          Set the log level
:roots [FOLDER]...    Show or set the roots
:send METHOD [JSON]   Make any request
:save FILE            Save the last result's images, sounds and blobs
)";

    Explorer(ManualClient& client, Terminal& terminal) : client_(client), terminal_(terminal) {}

    static Strings commands() {
        return {":level", ":prompts", ":resources", ":roots",
                ":save",  ":send",    ":subscribe", ":unsubscribe"};
    }

    /// Returns false if there is no such command.
    bool obey(std::string_view command, Words rest) {
        const auto only = [&](std::string_view what) -> const std::string& {
            if (rest.size() != 1) {
                throw Error(fmt::format("write :{} {}", command, what), ExitStatus::usage);
            }
            return rest.front();
        };
        if (command == "resources" || command == "prompts") {
            browse(command == "prompts" ? Shelf::prompts : Shelf::resources, rest);
        } else if (command == "subscribe") {
            client_.subscribe(only("URI"));
        } else if (command == "unsubscribe") {
            client_.unsubscribe(only("URI"));
        } else if (command == "level") {
            client_.set_log_level(only(join(log_levels(), "|")));
        } else if (command == "roots") {
            set_roots(rest);
        } else if (command == "send") {
            send(rest);
        } else if (command == "save") {
            terminal_.print(save_binary(last_result_, only("FILE")), Colour::faint);
        } else {
            return false;
        }
        return true;
    }

    /// For the last of a line's words, which may take requests. Nothing if the line is not for us.
    std::optional<Strings> candidates(const Strings& words) {
        const std::string_view first = words.front();
        const auto command = first.substr(first.starts_with(':') ? 1 : 0);
        const bool is_prompt = command == "prompts";
        if (words.size() == 2 && command == "level") {
            return log_levels();
        }
        if (words.size() < 2 ||
            (!is_prompt && command != "resources" && !command.ends_with("subscribe"))) {
            return std::nullopt;
        }
        Library library(client_, is_prompt ? Shelf::prompts : Shelf::resources);
        if (words.size() > 2 && contains(words.back(), "=")) {
            return library.suggest(words[1], std::span(words).subspan(2));
        }
        const auto entries = library.entries();
        if (const Tool* const entry = find_tool(entries, words[1]); words.size() > 2) {
            return entry == nullptr ? Strings{} : argument_candidates(*entry, words);
        }
        Strings names;
        std::ranges::transform(entries, std::back_inserter(names), &Tool::name);
        return names;
    }

    /// Prints it, and keeps it for `:save`.
    void show(std::string result, bool is_error = false) {
        last_result_ = std::move(result);
        terminal_.print(render_result(last_result_), is_error ? Colour::red : Colour::none);
        terminal_.print(render_annotations(last_result_), Colour::faint);
    }

private:
    using Shelf = Library::Shelf;

    static Strings log_levels() {
        return {"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"};
    }

    void browse(Shelf shelf, Words rest) {
        Library library(client_, shelf);
        if (!rest.empty()) {
            show(library.fetch(rest.front(), rest.subspan(1)));
        } else if (const auto text = library.list().text; text.empty()) {
            terminal_.print("It has none.\n", Colour::faint);
        } else {
            terminal_.print(text);
        }
    }

    void send(Words rest) {
        if (rest.empty()) {
            throw Error(R"(write :send METHOD {"key": "value"})", ExitStatus::usage);
        }
        try {
            last_result_ = client_.request(rest.front(), read_arguments(rest.subspan(1), {}));
            terminal_.print(render_text(json::indent(last_result_)));
        } catch (const client::Rejection& refusal) {
            terminal_.print(render_text(json::indent(refusal.json())), Colour::red);
        }
    }

    void set_roots(Words folders) {
        Strings roots;
        for (const auto& folder : folders) {
            roots.push_back(path::resolve(io::working_folder(), folder));
        }
        if (!roots.empty()) {
            client_.change_roots(std::move(roots));
        }
        terminal_.print(render_text(join(client_.responder().roots(), "\n")));
    }

    ManualClient& client_;
    Terminal& terminal_;
    std::string last_result_;
};

}  // namespace mcpvisor::console
