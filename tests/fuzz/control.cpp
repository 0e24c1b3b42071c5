#include <algorithm>
#include <array>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "oracle.hpp"
#include "targets.hpp"

namespace mcpvisor::fuzz {
namespace {

using control::Fields;

/// An error must reach the caller whole, on one line, and with its code.
void check_reply(const Error& error) {
    const auto reply = control::error_reply("7", error);
    const auto parsed = parse_strictly(reply);
    require(!contains(reply, "\n") && member_of(parsed, "id") == 7, "a reply is one line of JSON");
    try {
        control::throw_error(mcp::scan(reply).body);
    } catch (const Error& again) {
        require(control::error_reply("7", again) == reply, "the caller gets the same error");
    }
}

/// What `read` gives as JSON: null for nothing, and `is_discarded` if it refuses.
template <typename Read>
Json outcome_of(std::string_view key, Read read) {
    try {
        const auto value = read();
        return value ? Json(*value) : Json();
    } catch (const control::Refusal& refusal) {
        require(refusal.code() == mcp::ErrorCode::invalid_params &&
                    std::string_view(refusal.what()).starts_with(key.substr(0, key.find('\0'))),
                "a refusal names its key");
        check_reply(refusal);
        return Json::value_t::discarded;
    }
}

bool is_text(const Json& value) {
    return value.is_string() && value.get_ref<const std::string&>().find('\0') == std::string::npos;
}

bool is_environment(const Json& value) {
    const auto is_variable = [](const auto& member) {
        return is_text(member.second) && is_text(member.first) && !contains(member.first, "=");
    };
    return value.is_object() &&
           std::ranges::all_of(value.get_ref<const Json::object_t&>(), is_variable);
}

void check_field(const Fields& fields, const std::string& key, const Json& value) {
    const auto reads = [&](bool fits, auto read) {
        const auto outcome = outcome_of(key, read);
        return fits || value.is_null() ? outcome == value : outcome.is_discarded();
    };
    require(reads(is_text(value), [&] { return fields.text(key); }), "a text is read");
    require(reads(value.is_boolean(), [&] { return fields.flag(key); }), "a flag is read");
    require(reads(value.is_number_unsigned(), [&] { return fields.number(key); }),
            "a number is read");

    // A member that a later one replaces must be sound too, so a refusal may have its reason.
    const auto environment = outcome_of(key, [&] { return fields.environment(key); });
    require(environment.is_discarded() ||
                (environment == value && (value.is_null() || is_environment(value))),
            "an environment is one that a program can be given");

    const auto list = value.is_array() || value.is_null() ? value : Json::array({value});
    const auto texts = outcome_of(key, [&] { return std::optional(fields.texts(key)); });
    require(
        std::ranges::all_of(list, is_text) ? std::ranges::equal(texts, list) : texts.is_discarded(),
        "a list is read");

    const auto place = outcome_of(key, [&] { return fields.path(key); });
    const bool is_absolute = is_text(value) && value.get<std::string>().starts_with('/');
    require(place.is_string() == is_absolute &&
                (!is_absolute || place == Json(path::resolve("/", place.get<std::string>()))),
            "a path is absolute and clean");

    outcome_of(key, [&] {
        const auto duration = fields.duration(key);
        require(!duration || (*duration >= 0s && *duration <= 365 * 24h), "a duration is usable");
        return std::optional<bool>();
    });
}

void check_round_trip(const Fields& params) {
    const auto strings = params.texts("args");
    const auto environment = params.environment("environment").value_or(Environment{});
    const auto sent = mcp::request("1", "server/attach",
                                   json::write_bytes({{"args", strings}, {"env", environment}}));
    const auto message = mcp::scan(sent);
    const Fields received(message.body);
    require(message.fault == mcp::Message::Fault::none && !contains(sent, "\n") &&
                received.texts("args") == strings && received.environment("env") == environment,
            "what one end writes, the other reads");
}

void check_settings(const Fields& given) {
    config::Settings settings;
    for (const auto& key : config::keys()) {
        for (const auto& value : given.texts(key.name)) {
            key.apply(settings, value);
        }
    }
    require(settings.backoff >= 1ms && settings.hold_timeout >= 1ms && settings.debounce >= 0s &&
                settings.max_failures > 0 && settings.max_message >= kib,
            "settings are usable");
}

const std::array<control::Listing, 6> listings{{{"a1", "web", "/src/shop"},
                                                {"a2", "web", "/src/shop"},
                                                {"b1", "web", "/src/shop/admin"},
                                                {"c1", "web", "/"},
                                                {"d1", "db", "/src/blog"},
                                                {"e1", "a1", "/src/shop"}}};

/// By the manual's rule, written the slow way.
std::vector<std::size_t> rows_meant(const std::string& target, const std::string& folder) {
    std::vector<std::size_t> named;
    std::string nearest;
    for (std::size_t at = 0; at < listings.size(); ++at) {
        const auto& [id, name, workspace] = listings.at(at);
        if (id == target) {
            return {at};
        }
        if (name == target) {
            named.push_back(at);
            const bool is_around =
                workspace == "/" ? folder == "/" : path::is_within(folder, workspace);
            nearest = is_around && workspace.size() > nearest.size() ? workspace : nearest;
        }
    }
    if (named.size() > 1) {
        std::erase_if(named, [&](std::size_t at) { return listings.at(at).workspace != nearest; });
    }
    return named;
}

void check_target(const Fields& params) {
    const auto target = params.text("name").value_or("");
    const auto folder = params.path("workspace", "/src").value_or("/");
    const auto meant = rows_meant(target, folder);
    try {
        const auto chosen = control::choose(listings, target, folder);
        require(!chosen.empty() && chosen == meant, "a target means the nearest of its name");
    } catch (const Error& error) {
        const auto status = target == "web" ? ExitStatus::usage : ExitStatus::no_such_server;
        require(meant.empty() && error.status() == status, "only a vague target is refused");
        throw;
    }
}

void check_request(const mcp::Message& message) {
    const Fields params(message.body);
    if (const auto parsed = parse_strictly(message.body); parsed.is_object()) {
        for (const auto& [key, value] : parsed.items()) {
            check_field(params, key, value);
        }
        check_field(params, "name", member_of(parsed, "name"));
    }
    const auto attempt = [](void (*check)(const Fields&), const Fields& fields) {
        try {
            check(fields);
        } catch (const Error& error) {
            check_reply(error);
        }
    };
    attempt(check_round_trip, params);
    attempt(check_target, params);
    attempt(check_settings, Fields(params.raw("settings")));
}

}  // namespace

void check_control(std::string_view input) {
    mcp::Framer framer(control::longest_request);
    while (const auto line = framer.next(input)) {
        const Fenced copy(line->text);
        const auto message = mcp::scan(copy.view());
        const auto reply = control::error_reply(message.id, Error(std::string(line->text)));
        const auto answer = mcp::scan(reply);
        require(answer.fault == mcp::Message::Fault::none && answer.id == message.id,
                "any line can be answered, under its own id");
        if (message.fault == mcp::Message::Fault::none) {
            check_request(message);
        }
    }
}

}  // namespace mcpvisor::fuzz
