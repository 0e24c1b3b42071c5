#include "mcpvisor/policy/observation.hpp"

#include <algorithm>
#include <array>

#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::policy {
namespace {

// In the order of their enums.
constexpr std::array<std::string_view, 6> kind_names{"code",   "secret", "variable",
                                                     "folder", "file",   "roots"};
constexpr std::array<std::string_view, 10> outcome_names{
    "listed",      "changedByCall", "noTools",     "pushesUnasked", "unstorable",
    "lackedTools", "failed",        "checkFailed", "checkCutShort", "probeFailed"};

template <typename Enum>
std::optional<Enum> named(const auto& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt
                                : std::optional(static_cast<Enum>(found - names.begin()));
}

std::string key_of(const Input& input) {
    return std::string(kind_names.at(static_cast<std::size_t>(input.kind))) + ":" + input.name;
}

Input input_of(std::string_view key) {
    const auto colon = std::min(key.find(':'), key.size());
    return {named<Input::Kind>(kind_names, key.substr(0, colon)).value_or(Input::Kind::code),
            std::string(key.substr(std::min(colon + 1, key.size())))};
}

json::Value value_of(std::optional<Digest> digest) {
    return digest ? json::Value(to_string(*digest)) : json::Value();
}

std::optional<Digest> digest_in(std::string_view value) {
    return parse_digest(json::unquote(value));
}

unsigned count_in(std::string_view value) {
    return parse_integer<unsigned>(value).value_or(0);
}

}  // namespace

Digest Observation::identity() const {
    Digest digest = digest_of(is_inconclusive() ? "check" : "");
    digest = digest_of(audience.serialize() + (roots ? to_string(*roots) : ""), digest);
    for (const auto& [input, value] : inputs) {
        digest = digest_of(key_of(input) + to_string(value), digest);
    }
    return digest;
}

std::string Observation::serialize() const {
    using json::Value;
    Value text{{"outcome", outcome_names.at(static_cast<std::size_t>(outcome))},
               {"inputs", Value::object()},
               {"roots", value_of(roots)},
               {"package", Value::object()},
               {"greeting", value_of(answers.greeting)},
               {"lists", Value::object()},
               {"proofs", Value::object()},
               {"epoch", lessons.epoch},
               {"surprises", lessons.surprises},
               {"latenessMs", lateness / 1ms},
               {"refusesProbe", refuses_probe},
               {"failure", json::or_null(failure)}};
    for (const auto& [input, digest] : inputs) {
        text["inputs"][key_of(input)] = value_of(digest);
    }
    for (const auto& [path, digest] : package) {
        text["package"][path] = value_of(digest);
    }
    for (const auto& kind : mcp::list_kinds) {
        text["lists"][mcp::name_of(kind.list)] = value_of(answers.lists[kind.index()]);
    }
    for (const auto& [input, count] : lessons.proofs) {
        text["proofs"][key_of(input)] = count;
    }
    return json::with(json::write_bytes(text), {"audience"}, audience.serialize());
}

std::optional<Observation> Observation::parse(std::string_view text) {
    Observation one;
    std::optional<Outcome> outcome;
    json::each_member(text, [&](std::string_view field, std::string_view value) {
        if (field == "outcome") {
            outcome = named<Outcome>(outcome_names, json::unquote(value));
        } else if (field == "audience") {
            one.audience = routing::Audience::parse(value);
        } else if (field == "inputs") {
            json::each_member(value, [&](std::string_view key, std::string_view digest) {
                one.inputs.emplace_hint(one.inputs.end(), input_of(key),
                                        digest_in(digest).value_or(Digest{}));
            });
        } else if (field == "roots") {
            one.roots = digest_in(value);
        } else if (field == "package") {
            json::each_member(value, [&](std::string_view path, std::string_view digest) {
                one.package.emplace(path, digest_in(digest).value_or(Digest{}));
            });
        } else if (field == "greeting") {
            one.answers.greeting = digest_in(value).value_or(Digest{});
        } else if (field == "lists") {
            for (const auto& kind : mcp::list_kinds) {
                one.answers.lists[kind.index()] =
                    digest_in(json::member(value, mcp::name_of(kind.list)));
            }
        } else if (field == "proofs") {
            json::each_member(value, [&](std::string_view key, std::string_view count) {
                one.lessons.proofs.emplace(input_of(key), count_in(count));
            });
        } else if (field == "epoch") {
            one.lessons.epoch = count_in(value);
        } else if (field == "surprises") {
            one.lessons.surprises = count_in(value);
        } else if (field == "latenessMs") {
            one.lateness = 1ms * count_in(value);
        } else if (field == "refusesProbe") {
            one.refuses_probe = value == "true";
        } else if (field == "failure") {
            one.failure = json::unquote(value);
        }
    });
    one.outcome = outcome.value_or(Outcome::failed);
    return outcome ? std::optional(std::move(one)) : std::nullopt;
}

}  // namespace mcpvisor::policy
