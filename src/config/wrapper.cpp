#include "mcpvisor/config/wrapper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/config/reader.hpp"

namespace mcpvisor::config {
namespace {

using command::WordList;
using command::Words;

// These bound the search.
constexpr std::size_t most_launcher_words = 256;
constexpr int deepest_line = 3;

bool is_our_file(std::string_view file) {
    return path::name(file) == our_name ||
           path::ends_with(file, "node_modules/mcpvisor/lib/bin.js");
}

bool is_our_program(const std::string& word, const Site& site) {
    const auto file = find_program(site.disk, word, site.cwd, site.environment);
    return is_our_file(word) || (file && is_our_file(site.disk.real_path(*file)));
}

/// As npx and its like are given it, or as a shell finds it with `$(which mcpvisor)`.
bool is_our_package(std::string_view word) {
    constexpr WordList packages{"mcpvisor mcpvisor@* @mcpvisor/* npm:mcpvisor npm:mcpvisor@*"};
    const bool is_tarball = path::name(word).starts_with("mcpvisor-") && word.ends_with(".tgz");
    return packages.has(word) || is_tarball || word.ends_with(" mcpvisor)") ||
           word.ends_with(" mcpvisor`");
}

/// What a shell or `env` passes over on its way to a command.
bool precedes_command(const std::string& word) {
    return WordList{"exec command if then elif else do ! {"}.has(word) ||
           (contains(word, "=") && !word.starts_with('-'));
}

/// The first place where a command line runs mcpvisor.
struct OwnCall {
    Strings words;           ///< from the one that names it to the end of its command
    std::size_t prefix = 0;  ///< how many of them are one
    bool is_direct = false;
    bool is_behind_unknown = false;   ///< a program that may run it anywhere, or not at all
    bool is_literal = true;           ///< no shell changes these words
    bool is_in_other_folder = false;  ///< or it may be
    /// The whole line without its prefix, if it has one and we know how to take that out.
    std::optional<Strings> unwrapped{};

    bool is_certain() const { return is_literal && !is_behind_unknown; }
};

/// Follows a command line through its launchers, from left to right.
class CallSearch {
public:
    CallSearch(Words words, const Site& site, int depth = 0)
        : words_(words), site_(site), depth_(depth) {}

    std::optional<OwnCall> run() && {
        for (std::size_t at = 0; at < std::min(words_.size(), most_launcher_words); at = pass(at)) {
            if (auto call = call_at(at)) {
                return call;
            }
            if (command::runs_elsewhere(words_[at])) {
                break;
            }
            if (auto call = may_be_line(words_[at]) ? call_in_line(at) : std::nullopt) {
                return call;
            }
        }
        return std::nullopt;
    }

private:
    /// Gives the next position at which a command may begin.
    std::size_t pass(std::size_t at) {
        const auto launcher = command::read_launcher(words_.subspan(at));
        runner_.reset();
        if (!launcher) {
            is_known_ = is_known_ && (is_anywhere_ || precedes_command(words_[at]));
            return at + 1;
        }
        is_in_other_folder_ = is_in_other_folder_ || launcher->changes_folder;
        is_anywhere_ = is_anywhere_ || !launcher->operand;
        can_cut_ = can_cut_ && (launcher->takes_any_command || launcher->operand);
        runner_ = launcher->takes_any_command ? std::nullopt : std::optional(at);
        return at + launcher->operand.value_or(1);
    }

    std::optional<OwnCall> call_at(std::size_t at) const {
        // npm exec takes a -- for itself.
        const bool skips_dashes = runner_ && at + 1 < words_.size() && words_[at + 1] == "--";
        const auto rest = words_.subspan(at + (skips_dashes ? 2 : 1));
        const bool is_first = at == 0 && depth_ == 0;
        const bool has_verb = !rest.empty() && WordList{"run connect serve rpc"}.has(rest.front());
        const auto is_ours = [&] {
            return is_our_program(words_[at], site_) || (!is_first && is_our_package(words_[at]));
        };
        if ((!is_first && !has_verb) || !is_ours()) {
            return std::nullopt;
        }
        OwnCall call{.words = {words_[at]},
                     .is_direct = is_first,
                     .is_behind_unknown = !is_known_,
                     .is_in_other_folder = is_in_other_folder_};
        call.words.insert(call.words.end(), rest.begin(), rest.end());
        const auto prefix = read_prefix(call.words);
        if (!prefix) {
            // Among the arguments of a program that we don't know, only a whole prefix tells.
            return is_known_ ? std::optional(call) : std::nullopt;
        }
        call.prefix = prefix->length;
        const auto server = Words(call.words).subspan(call.prefix);
        if (is_known_ && can_cut_ && (!runner_ || is_found_without_runner(server.front()))) {
            const auto kept = words_.first(runner_.value_or(at));
            call.unwrapped.emplace(kept.begin(), kept.end());
            call.unwrapped->insert(call.unwrapped->end(), server.begin(), server.end());
        }
        return call;
    }

    /// npx and its like put the programs of packages first on PATH.
    bool is_found_without_runner(const std::string& program) const {
        const command::ProjectFiles files(site_.disk, {});
        return !is_in_other_folder_ &&
               (path::has_folder(program) ||
                (find_program(site_.disk, program, site_.cwd, site_.environment) &&
                 files.any_with(path::join("node_modules/.bin", program), site_.cwd).empty()));
    }

    bool may_be_line(const std::string& word) const {
        return is_anywhere_ && depth_ < deepest_line && contains(word, our_name) &&
               word.find_first_of(" \t\n") != std::string::npos;
    }

    std::optional<OwnCall> call_in_line(std::size_t at) const {
        const auto tokens = command::lex_shell(words_[at]).tokens;
        for (auto first = tokens.begin(); first != tokens.end();) {
            const auto last = std::find_if(first, tokens.end(),
                                           [](const auto& token) { return token.is_operator; });
            if (auto call = call_in_statement(at, {first, last})) {
                call->is_in_other_folder |= first != tokens.begin();
                return call;
            }
            first = last == tokens.end() ? last : last + 1;
        }
        return std::nullopt;
    }

    /// The `tokens` are one command of the line that is the word `at`.
    std::optional<OwnCall> call_in_statement(std::size_t at,
                                             std::span<const command::Token> tokens) const {
        const auto words = texts_of(tokens);
        auto call = CallSearch(words, site_, depth_ + 1).run();
        if (!call) {
            return std::nullopt;
        }
        const auto may_expand = [](const std::string& word) {
            return word.find_first_of("$`~*?[{") != std::string::npos;
        };
        // Without a whole prefix, a redirection may have cut its words short.
        call->is_literal =
            call->is_literal && call->prefix > 0 &&
            std::ranges::none_of(Words(call->words).subspan(1, call->prefix - 1), may_expand);
        call->is_behind_unknown |= !is_known_;
        call->is_in_other_folder |= is_in_other_folder_;
        const auto left = std::exchange(call->unwrapped, std::nullopt);
        // With as many words left, the prefix was in a line within this one.
        const bool is_in_this_line = left && left->size() < words.size();
        if (is_in_this_line && call->is_certain() && can_cut_) {
            const auto server = call->words.size() - call->prefix;
            const auto* from = tokens[left->size() - server].spelling.data();
            const auto* to = tokens[tokens.size() - server].spelling.data();
            call->unwrapped.emplace(words_.begin(), words_.end());
            (*call->unwrapped)[at].erase(from - words_[at].data(), to - from);
        }
        return call;
    }

    Words words_;
    const Site& site_;
    int depth_;                 ///< of shell lines around these words
    bool is_known_ = true;      ///< every program so far is a launcher
    bool is_anywhere_ = false;  ///< the last launcher's command may be any word, or a line in one
    bool can_cut_ = true;       ///< the launchers so far would run the server's command as well
    bool is_in_other_folder_ = false;
    std::optional<std::size_t> runner_;  ///< where an npx or its like is, if it runs the next word
};

/// Those of `run` or `connect`, after the program; nothing for any other command.
std::optional<Arguments> arguments_of(Words words) {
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
    const auto http = http_options();
    const auto given = std::ranges::find_if(
        http, [&](const Option& option) { return arguments.has(option.flag); });
    if (arguments.wants_help || given != http.end()) {
        const auto flag = arguments.wants_help ? "--help" : given->flag;
        throw Error(fmt::format("mcpvisor's {} is no setting of a server", flag), "remove it");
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
    const bool has_paths = raw.contains("ignore") || raw.contains("alsoWatch") ||
                           (raw.contains("watch") && !raw.at("watch").empty());
    const bool needs_environment = raw.contains("build") || raw.contains("dropEnv");
    return call.is_direct || !(needs_environment || (has_paths && call.is_in_other_folder));
}

}  // namespace

std::optional<Prefix> read_prefix(Words words) {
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
        const auto call = CallSearch(std::span(words).subspan(length), site).run();
        if (!call || !call->is_direct || !call->unwrapped) {
            return length;
        }
        length += call->prefix;
    }
}

bool runs_mcpvisor(const Strings& words, const Site& site) {
    return CallSearch(words, site).run().has_value();
}

RawSettings unwrap(Strings& words, const Field& command, const Site& site) {
    RawSettings raw;
    while (auto call = CallSearch(words, site).run()) {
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
