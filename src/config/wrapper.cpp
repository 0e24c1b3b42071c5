#include "mcpvisor/config/wrapper.hpp"

#include <fmt/core.h>

#include "mcpvisor/config/reader.hpp"
#include "own_call.hpp"

namespace mcpvisor::config {
namespace {

/// Those of `run` or `connect`, after the program; nothing for any other command.
std::optional<Arguments> arguments_of(std::span<const std::string> words) {
    if (words.size() < 2 || (words[1] != "run" && words[1] != "connect")) {
        return std::nullopt;
    }
    return read_arguments(words[1] == "run" ? run_syntax() : connect_syntax(), words, 2);
}

/// Throws an `Error` for what that command would refuse, or what makes it no stdio server.
RawSettings settings_of(const std::string& verb, const Arguments& arguments) {
    if (const auto& misuse = arguments.misuse) {
        throw Error(shorten(misuse->cause, 2 * longest_shown_name), misuse->fix);
    }
    const auto refuse = [](std::string_view flag) {
        throw Error(fmt::format("mcpvisor's {} is no setting of a server", flag), "remove it");
    };
    if (arguments.wants_help) {
        refuse("--help");
    }
    for (const Option& option : http_options()) {
        if (arguments.has(option.flag)) {
            refuse(option.flag);
        }
    }
    if (verb == "connect") {
        check_connect(arguments);
    }
    auto raw = settings_given(arguments);
    // These two are read only for what they refuse.
    name_given(arguments);
    least_shown(arguments);
    return raw;
}

/// Whether the options would mean the same to a supervisor in front of the launchers.
bool options_can_move(const OwnCall& call, const RawSettings& raw) {
    const bool has_paths =
        raw.contains("ignore") || (raw.contains("watch") && !raw.at("watch").empty());
    const bool needs_environment = raw.contains("build") || raw.contains("dropEnv");
    return call.is_direct || !(needs_environment || (has_paths && call.is_in_other_folder));
}

}  // namespace

std::optional<Prefix> read_prefix(std::span<const std::string> words) {
    auto arguments = arguments_of(words);
    if (!arguments || !arguments->command || arguments->command->empty() ||
        arguments->command->front().empty()) {
        return std::nullopt;
    }
    const auto length = words.size() - arguments->command->size();
    return Prefix{std::move(*arguments), length};
}

std::size_t prefix_length(const Strings& words, const Site& site) {
    std::size_t length = 0;
    for (;;) {
        const auto call = find_own_call(std::span(words).subspan(length), site);
        if (!call || !call->is_direct || !call->unwrapped) {
            return length;
        }
        length = words.size() - call->unwrapped->size();
    }
}

bool runs_mcpvisor(const Strings& words, const Site& site) {
    return find_own_call(words, site).has_value();
}

RawSettings unwrap(Strings& words, const Field& command, const Site& site) {
    RawSettings raw;
    while (auto call = find_own_call(words, site)) {
        const auto arguments = arguments_of(call->words);
        RawSettings chosen;
        try {
            if (arguments && call->is_certain()) {
                chosen = settings_of(call->words[1], *arguments);
            }
        } catch (const Error& error) {
            throw Fault(command.problem(error.failure()));
        }
        if (call->unwrapped && options_can_move(*call, chosen)) {
            raw = merge(std::move(chosen), raw);
            words = std::move(*call->unwrapped);
        } else if (call->is_behind_unknown || (!call->is_direct && call->words[1] == "run")) {
            break;  // as it is written, it still works
        } else {
            throw UnsupportedEntry(
                Unsupported::runs_mcpvisor,
                command.problem(
                    "it would launch mcpvisor on itself",
                    "give the server's own command, here or after `mcpvisor connect --`"));
        }
    }
    return raw;
}

}  // namespace mcpvisor::config
