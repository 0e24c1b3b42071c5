#include <algorithm>
#include <ranges>
#include <utility>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "shell_state.hpp"

// A script is read from top to bottom as if every branch were taken. Its server is what it runs
// with `exec`, or else the last command that could be one.
namespace mcpvisor::command {
namespace {

constexpr std::size_t most_branches = 4;

constexpr WordList opening_words{"if then elif else while until do ! { time command builtin exec"};
/// Never a server.
constexpr WordList helpers{
    "fi done esac } for case function [ [[ test : true false exit return wait trap set unset umask "
    "ulimit shopt popd source . eval read type which hash echo printf sleep kill date logger cat "
    "tee grep sed awk tr cut jq head tail rm mkdir mkfifo touch cp mv ln chmod sync"};
constexpr WordList build_words{
    "tsc tsup tsdown esbuild swc rollup webpack make build build:* compile"};

/// Their text is no code, and may hold a lone quote.
std::string without_here_documents(std::string_view script) {
    std::string code;
    std::string_view delimiter;
    for (const auto line : split(script, "\r\n")) {
        if (!delimiter.empty()) {
            delimiter = trim(line) == delimiter ? "" : delimiter;
            continue;
        }
        code.append(line) += '\n';
        if (contains(line, "<<") && !contains(line, "<<<") && !contains(line, "((") &&
            !trim(line).starts_with('#')) {
            const auto words = split(line.substr(line.find("<<")), "<- \t'\"\\;|&>)");
            delimiter = words.empty() ? "" : words.front();
        }
    }
    return code;
}

class ScriptReader {
public:
    explicit ScriptReader(ShellState state) : state_(std::move(state)) {}

    /// The commands that may be the server, the likeliest last.
    std::vector<Command> read(std::string_view script) {
        const auto statements = statements_of(script);
        waits_ = std::ranges::any_of(statements, [](const Statement& statement) {
            return !statement.words.empty() && statement.words.front() == "wait";
        });
        for (const auto& statement : statements) {
            take(statement);
        }
        if (!execs_.empty()) {
            earlier_.clear();
        }
        finals_.insert(finals_.end(), execs_.begin(), execs_.end());
        return std::move(finals_);
    }

    /// Those before, in case the last only cleans up. The likeliest is last.
    const std::vector<Command>& earlier() const { return earlier_; }

private:
    void take(const Statement& statement) {
        const auto words = state_.expand(statement.words);
        if (statement.end == "(") {
            folders_.push_back(state_.context().cwd);
            functions_.push_back(words.empty() ? "" : words.back());
        } else if (statement.end != ")" || !folders_.empty()) {  // else a pattern of `case`
            run(words, statement.end);
        }
        if (statement.end == ")" && !folders_.empty()) {
            state_.change_folder(folders_.back());
            folders_.pop_back();
        }
        is_alternative_ = is_alternative_ || statement.end == ";;";
        is_chained_ = statement.end.starts_with('|');
        is_guarded_ = statement.end == "||" ||
                      (statement.end == "&&" &&
                       (is_guarded_ || (!words.empty() && WordList{"[ [[ test"}.has(words[0]))));
    }

    void run(Words words, std::string_view end) {
        auto command = state_.context().then({});
        bool is_exec = false;
        for (; !words.empty() && !state_.apply(words); words = words.subspan(1)) {
            const auto& word = words.front();
            open_branches_ += WordList{"if case"}.has(word) ? 1 : 0;
            open_branches_ -= WordList{"fi esac"}.has(word) ? 1 : 0;
            is_alternative_ = is_alternative_ || word == "else" || word == "elif";
            is_exec = is_exec || word == "exec";
            if (const auto sign = word.find('='); is_assignment(word)) {
                command.environment[word.substr(0, sign)] = word.substr(sign + 1);
            } else if (!opening_words.has(word)) {
                command.words.assign(words.begin(), words.end());
                note(std::move(command), is_exec, end == "&");
                return;
            }
        }
    }

    void note(Command command, bool is_exec, bool is_background) {
        const auto name = command.words.front();
        command.earlier_step = std::max(command.earlier_step, earlier_step_);
        earlier_step_ =
            std::max(earlier_step_, name == "set" ? EarlierStep::none : EarlierStep::unknown);
        if (helpers.has(path::name(name)) || name.starts_with('-') || name.ends_with('=') ||
            command.words.back() == "]]" || includes(functions_, name) ||
            (is_background && !waits_)) {
            return;
        }
        const auto builds = [](const std::string& word) {
            return build_words.has(path::name(word));
        };
        if (open_branches_ <= 0 && !is_guarded_ && !is_background &&
            std::ranges::any_of(command.words, builds)) {
            earlier_step_ = EarlierStep::build;
        }
        command.provided = command.provided || command.earlier_step != EarlierStep::none;
        if (!std::exchange(is_alternative_, false) && !is_chained_) {
            std::ranges::move(finals_, std::back_inserter(earlier_));
            earlier_.erase(earlier_.begin(),
                           earlier_.end() - std::min<std::ptrdiff_t>(std::ssize(earlier_), 2));
            finals_.clear();
        }
        auto& list = is_exec ? execs_ : finals_;
        list.push_back(std::move(command));
        if (list.size() > most_branches / 2) {
            list.erase(list.begin());
        }
    }

    ShellState state_;
    Strings folders_;  ///< to go back to as each subshell ends
    Strings functions_;
    std::vector<Command> execs_;
    std::vector<Command> finals_;
    std::vector<Command> earlier_;
    EarlierStep earlier_step_ = EarlierStep::none;
    int open_branches_ = 0;
    bool waits_ = false;           ///< so a command in the background may be the server
    bool is_alternative_ = false;  ///< the next command is on another branch than the last
    bool is_chained_ = false;      ///< the next command follows `|` or `||`
    bool is_guarded_ = false;      ///< the next command may be skipped
};

}  // namespace

Target follow_shell_script(const Command& command, std::string_view script, Words arguments,
                           const std::string& name) {
    Strings parameters{name};
    parameters.insert(parameters.end(), arguments.begin(), arguments.end());
    const auto code = without_here_documents(script);
    ScriptReader reader(ShellState(command.then({}), parameters));
    auto branches = reader.read(code);

    std::vector<Target> targets;
    for (auto& branch : branches) {
        branch.depth = command.depth + static_cast<unsigned>(branches.size());
        if (branches.size() > 1) {
            // Another may be the one that is taken, so this one's files needn't exist.
            branch.earlier_step = std::max(branch.earlier_step, EarlierStep::unknown);
        }
        targets.insert(targets.begin(), follow(branch));
    }
    if (targets.empty()) {
        return {};
    }
    auto target = targets.front();
    target.inner.insert(target.inner.end(), targets.begin() + 1, targets.end());
    for (auto earlier : std::views::reverse(reader.earlier())) {
        if (target.root.empty() && target.package.empty() && target.inner.empty()) {
            earlier.depth = command.depth + most_branches;
            earlier.earlier_step = std::max(earlier.earlier_step, EarlierStep::unknown);
            if (const auto other = follow(earlier); other.language != nullptr) {
                target.inner = {other};
            }
        }
    }
    return target;
}

}  // namespace mcpvisor::command
