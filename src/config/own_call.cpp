#include "own_call.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "mcpvisor/base/ensure.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"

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

/// Follows a command line through its launchers, from left to right.
class CallSearch {
public:
    CallSearch(Words words, const Site& site, int depth)
        : words_(words), site_(site), depth_(depth) {}

    std::optional<OwnCall> run() && {
        for (std::size_t at = 0; at < std::min(words_.size(), most_launcher_words); at = pass(at)) {
            if (auto own = own_words(at)) {
                return call_at(at, std::move(*own));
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

    std::optional<Strings> own_words(std::size_t at) const {
        Strings own{words_[at]};
        // npm exec takes a -- for itself.
        const bool skips_dashes = runner_ && at + 1 < words_.size() && words_[at + 1] == "--";
        const auto rest = words_.subspan(at + (skips_dashes ? 2 : 1));
        const bool is_first = at == 0 && depth_ == 0;
        const bool has_verb = !rest.empty() && WordList{"run connect serve rpc"}.has(rest.front());
        if (!(is_first || has_verb) ||
            !(is_our_program(words_[at], site_) || (!is_first && is_our_package(words_[at])))) {
            return std::nullopt;
        }
        own.insert(own.end(), rest.begin(), rest.end());
        // Among the arguments of a program that we don't know, only a whole prefix tells.
        return is_known_ || read_prefix(own) ? std::optional(own) : std::nullopt;
    }

    OwnCall call_at(std::size_t at, Strings own) const {
        OwnCall call{.words = std::move(own),
                     .is_direct = at == 0 && depth_ == 0,
                     .is_behind_unknown = !is_known_,
                     .is_in_other_folder = is_in_other_folder_};
        const auto prefix = read_prefix(call.words);
        if (!prefix || !is_known_ || !can_cut_) {
            return call;
        }
        const auto server = Words(call.words).subspan(prefix->length);
        if (!runner_ || is_found_without_runner(server.front())) {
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
        Strings words;
        std::ranges::transform(tokens, std::back_inserter(words), &command::Token::text);
        auto call = CallSearch(words, site_, depth_ + 1).run();
        if (!call) {
            return std::nullopt;
        }
        const auto prefix = read_prefix(call->words);
        const auto may_expand = [](const std::string& word) {
            return word.find_first_of("$`~*?[{") != std::string::npos;
        };
        // Without a whole prefix, a redirection may have cut its words short.
        call->is_literal =
            call->is_literal && prefix &&
            std::ranges::none_of(Words(call->words).subspan(1, prefix->length - 1), may_expand);
        call->is_behind_unknown |= !is_known_;
        call->is_in_other_folder |= is_in_other_folder_;
        const auto left = std::exchange(call->unwrapped, std::nullopt);
        // With as many words left, the prefix was in a line within this one.
        const bool is_in_this_line = left && left->size() < words.size();
        if (is_in_this_line && call->is_certain() && can_cut_) {
            ensure(prefix.has_value());
            const auto server = call->words.size() - prefix->length;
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

}  // namespace

std::optional<OwnCall> find_own_call(Words words, const Site& site) {
    return CallSearch(words, site, 0).run();
}

}  // namespace mcpvisor::config
