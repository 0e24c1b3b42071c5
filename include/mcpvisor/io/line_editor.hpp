#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/pinned.hpp"

struct editline;  // NOLINT(readability-identifier-naming): libedit's name
struct history;   // NOLINT(readability-identifier-naming): the same

namespace mcpvisor::io {

/// A prompt on the terminal, by libedit. While it lives the terminal neither echoes nor gathers
/// lines, which would garble what is typed ahead, and cut it at 4 KiB.
class LineEditor : Pinned {
public:
    struct Handlers {
        /// Waits until stdin can be read, or returns false to abandon the line. It may `print`.
        std::function<bool()> await_key;
        /// Given the text before the cursor, returns what to insert there. It may `print`.
        std::function<std::string(std::string_view)> complete;
    };

    struct Reading {
        enum class Kind : std::uint8_t { line, abandoned, end };
        Kind kind;
        std::string text;
    };

    /// An empty `history_file` means none.
    LineEditor(std::string history_file, Handlers handlers);
    ~LineEditor();

    Reading read(std::string prompt);
    /// Adds to the history, and to its file if `is_lasting`.
    void remember(const std::string& line, bool is_lasting);
    /// Whole lines, above the prompt if that is showing.
    void print(std::string_view text);
    void resize();
    /// Stops this process as Ctrl-Z would, and gives up the terminal in its usual mode.
    void suspend();
    /// Takes the terminal back, unless we are in the background.
    void resume();
    /// Without it, don't `read`, and let `await_key` find no key.
    bool has_terminal() const { return has_terminal_; }

private:
    using History = std::unique_ptr<struct history, void (*)(struct history*)>;

    static LineEditor& of(editline* editor);
    static History make_history();
    int read_key(wchar_t& key);
    unsigned char complete();
    bool shows_prompt() const { return is_reading_ && has_terminal_; }
    std::string erasure() const;
    /// Keeps an exception from crossing libedit's frames.
    template <typename Result, typename Call>
    Result guard(Result on_failure, Call call) noexcept;

    std::string prompt_;
    std::string history_file_;
    Handlers handlers_;
    History history_ = make_history();
    std::unique_ptr<editline, void (*)(editline*)> editor_;
    std::exception_ptr failure_;
    std::optional<std::string> abandoned_;
    bool is_reading_ = false;
    bool has_terminal_ = true;
};

}  // namespace mcpvisor::io
