#include "mcpvisor/command/options.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/command/target.hpp"

namespace mcpvisor::command {
namespace {

class OptionReader {
public:
    OptionReader(Words words, const Syntax& syntax, WordList verbs)
        : words_(words), syntax_(syntax), verbs_(verbs) {}

    Options read() && {
        while (!closed_ && next_ < words_.size() && is_option(words_[next_])) {
            current_ = next_;
            read_option(take());
        }
        options_.operands = words_.subspan(next_);
        return std::move(options_);
    }

private:
    bool is_option(const std::string& word) const {
        return (word.size() > 1 && word.starts_with('-')) ||
               (is_switch(word) && !options_.has({word}) && !options_.has(verbs_));
    }

    bool is_switch(std::string_view name) const {
        return syntax_.switches.has(name) || verbs_.has(name);
    }

    bool closes(std::string_view name) const {
        return syntax_.closing.has(name) || syntax_.opaque.has(name);
    }

    bool takes_value(std::string_view name) const {
        return syntax_.valued.has(name) || syntax_.directory.has(name) ||
               syntax_.script.has(name) || closes(name);
    }

    std::string take() { return next_ < words_.size() ? words_[next_++] : ""; }

    /// `rest` is what follows the name in its word.
    void add(const std::string& name, const std::string& rest) {
        closed_ = closes(name);
        auto value = rest.substr(rest.starts_with('=') ? 1 : 0);
        options_.flags.push_back(
            {name, rest.empty() && takes_value(name) ? take() : std::move(value), current_});
    }

    void read_option(const std::string& word) {
        const auto name = word.substr(0, word.find('='));
        if (word == "--") {
            closed_ = true;
        } else if (takes_value(name) || is_switch(name)) {
            add(name, word.substr(name.size()));
        } else if (!read_letters(word)) {
            options_.doubtful = true;
            const bool value_is_likely = name == word && next_ + 1 < words_.size() &&
                                         !is_option(words_[next_]) &&
                                         language_of(words_[next_]) == nullptr;
            next_ += value_is_likely ? 1 : 0;
        }
    }

    /// `-uB`, `-Wignore`, `-um pkg`, `-it=false`. False if a letter is unknown.
    bool read_letters(const std::string& word) {
        for (std::size_t at = 1; at < word.size(); ++at) {
            const std::string name{'-', word[at]};
            if (!takes_value(name) && !is_switch(name)) {
                return false;
            }
            if (takes_value(name) || word[at + 1] == '=') {
                add(name, word.substr(at + 1));
                break;
            }
            add(name, {});
        }
        return true;
    }

    Words words_;
    Syntax syntax_;
    WordList verbs_;
    Options options_;
    std::size_t current_ = 0;
    std::size_t next_ = 1;
    bool closed_ = false;
};

}  // namespace

bool WordList::has(std::string_view word) const {
    return std::ranges::any_of(split(words, " "), [&](std::string_view listed) {
        return listed.ends_with('*') ? word.starts_with(listed.substr(0, listed.size() - 1))
                                     : word == listed;
    });
}

const Options::Flag* Options::find(WordList names) const {
    const Flag* last = nullptr;
    for (const Flag& flag : flags) {
        last = names.has(flag.name) ? &flag : last;
    }
    return last;
}

Options Options::after_operand(const Syntax& syntax) const {
    return operands.empty() ? Options{} : read_options(operands, syntax, {});
}

Options read_options(Words command, const Syntax& syntax, WordList verbs) {
    return OptionReader(command, syntax, verbs).read();
}

}  // namespace mcpvisor::command
