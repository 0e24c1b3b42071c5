#include "questions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "line.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/console/arguments.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/mcp/method.hpp"

namespace mcpvisor::console {
namespace {

constexpr std::string_view decline_word = ":decline";

bool is_sampling(const Question& question) {
    return question.method != mcp::name_of(mcp::Method::elicit);
}

bool is_form(const Question& question) {
    return !is_sampling(question) && json::member(question.params, "mode") != R"("url")";
}

Schema form_of(const Question& question) {
    return Schema(json::member(question.params, "requestedSchema"));
}

/// `content` is JSON as it was typed.
std::string action(std::string_view name, std::string_view content = {}) {
    return content.empty() ? json::write({{"action", name}})
                           : json::with(json::write({{"action", name}, {"content", nullptr}}),
                                        {"content"}, content);
}

std::string as_model(std::string_view text) {
    return json::write_bytes({{"role", "assistant"},
                              {"content", {{"type", "text"}, {"text", text}}},
                              {"model", "mcpvisor"},
                              {"stopReason", "endTurn"}});
}

std::string with_defaults(std::string values, const Schema& form) {
    for (const auto& field : form.properties()) {
        const auto usual = field.schema.keyword("default");
        if (json::member(values, field.name).empty() && !usual.empty()) {
            values = json::with(values, {field.name}, usual);
        }
    }
    return values;
}

Strings choices_of(const Schema& field) {
    Strings choices;
    std::ranges::transform((field.allows("array") ? field.items() : field).choices(),
                           std::back_inserter(choices), json::text_of);
    return choices;
}

/// Its JSON. The items of a list are separated by commas.
std::string read_field(const Schema& form, const Schema::Property& field, std::string_view text) {
    // Under a plain name, since its own may hold anything.
    const auto alone =
        json::with({}, {"properties", "it"}, json::member(form.keyword("properties"), field.name));
    const auto choices = choices_of(field.schema);
    Strings words;
    for (const auto item : field.schema.allows("array") ? split(text, ",") : std::vector{text}) {
        if (!choices.empty() && !includes(choices, trim(item))) {
            throw Error("choose from " + list_some(choices, 20));
        }
        words.push_back(fmt::format("it={}", trim(item)));
    }
    const auto values = read_arguments(words, Schema(alone));
    return words.empty() ? "[]" : std::string(json::member(values, "it"));
}

/// Adds to `values`, or returns the action with which the person has left the form.
std::string_view ask_for(const Schema& form, const Schema::Property& field, const Person& person,
                         std::string& values) {
    person.tell(describe(field));
    const auto choices =
        field.schema.allows("boolean") ? Strings{"true", "false"} : choices_of(field.schema);
    for (;;) {
        const auto line = person.ask(shorten(printable(field.name), 30) + ": ", choices);
        if (!line || *line == decline_word) {
            return line ? "decline" : "cancel";
        }
        try {
            if (!line->empty()) {
                values = json::with(values, {field.name}, read_field(form, field, *line));
            } else if (field.is_required && field.schema.keyword("default").empty()) {
                throw Error("it is required");
            }
            return {};
        } catch (const Error& error) {
            person.tell(render_text(error.what()));
        }
    }
}

}  // namespace

std::string describe(const Question& question) {
    const auto field = [&](std::string_view key) {
        return json::unquote(json::member(question.params, key));
    };
    if (!is_sampling(question)) {
        return render_text("The server asks: " + field("message")) +
               render_text(field("url"), "  ");
    }
    const auto system = field("systemPrompt");
    return "The server asks for a model's reply.\n" +
           render_text(system.empty() ? "" : "system: " + system) +
           render_messages(json::member(question.params, "messages"));
}

std::string interview(const Question& question, const Person& person) {
    person.tell(describe(question));
    if (is_sampling(question)) {
        const auto line = person.ask("assistant: ", {});
        return line && *line != decline_word ? as_model(*line) : throw Error("the user declined");
    }
    const Schema form = form_of(question);
    if (!is_form(question) || form.properties().empty()) {
        const auto line = person.ask("Enter to accept, or :decline: ", {});
        if (!line || !line->empty()) {
            return action(line ? "decline" : "cancel");
        }
        return action("accept", is_form(question) ? "{}" : "");
    }
    person.tell("Enter keeps a default, or skips; :decline declines, and Ctrl-C cancels.\n");
    std::string values = "{}";
    for (const auto& field : form.properties()) {
        if (const auto way_out = ask_for(form, field, person, values); !way_out.empty()) {
            return action(way_out);
        }
    }
    return action("accept", with_defaults(values, form));
}

std::string answer_with(const Question& question, const std::string& answer) {
    if (is_sampling(question)) {
        return as_model(answer);
    }
    if (answer == "decline" || answer == "cancel" || (answer == "accept" && !is_form(question))) {
        return action(answer);
    }
    if (!is_form(question)) {
        throw Error("the server asks to open a URL", "give --answer accept, decline or cancel",
                    ExitStatus::usage);
    }
    const Schema form = form_of(question);
    const auto values = with_defaults(
        read_arguments(answer == "accept" ? Strings{} : split_line(answer), form), form);
    for (const auto& field : form.properties()) {
        if (field.is_required && json::member(values, field.name).empty()) {
            throw Error(printable(fmt::format("the --answer needs {}=", field.name)),
                        ExitStatus::usage);
        }
    }
    return action("accept", values);
}

}  // namespace mcpvisor::console
