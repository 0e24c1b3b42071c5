#include "mcpvisor/io/line_editor.hpp"

#include <fmt/core.h>
#include <histedit.h>
#include <langinfo.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/terminal.hpp"

namespace mcpvisor::io {
namespace {

constexpr int lines_remembered = 1000;

/// libedit drops any character that the locale lacks, and MCP is UTF-8 whatever the locale.
editline* open_editor() {
    if (std::setlocale(LC_CTYPE, "") == nullptr ||
        std::string_view(nl_langinfo(CODESET)) != "UTF-8") {
        std::setlocale(LC_CTYPE, "C.UTF-8");
    }
    editline* const editor = el_init("mcpvisor", stdin, stdout, stderr);
    if (editor == nullptr) {
        throw Error("can't set up the terminal", "check TERM");
    }
    return editor;
}

std::wstring widen(const std::string& text) {
    std::wstring wide(text.size(), 0);
    const auto length = std::mbstowcs(wide.data(), text.c_str(), wide.size());
    return wide.substr(0, length);
}

}  // namespace

LineEditor& LineEditor::of(editline* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
}

LineEditor::History LineEditor::make_history() {
    History made(history_init(), history_end);
    HistEvent event;
    history(made.get(), &event, H_SETSIZE, lines_remembered);
    history(made.get(), &event, H_SETUNIQUE, 1);
    return made;
}

template <typename Result, typename Call>
Result LineEditor::guard(Result on_failure, Call call) noexcept {
    try {
        return failure_ ? on_failure : call();
    } catch (...) {
        failure_ = std::current_exception();
        return on_failure;
    }
}

LineEditor::LineEditor(std::string history_file, Handlers handlers)
    : history_file_(std::move(history_file)),
      handlers_(std::move(handlers)),
      editor_(open_editor(), el_end) {
    editline* const editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](editline* from) { return of(from).prompt_.data(); });
    el_set(
        editor, EL_GETCFN, +[](editline* from, wchar_t* key) {
            return of(from).guard(-1, [&] { return of(from).read_key(*key); });
        });
    el_wset(
        editor, EL_ADDFN, L"complete", L"Complete a name", +[](editline* from, wint_t) {
            return of(from).guard<unsigned char>(CC_ERROR, [&] { return of(from).complete(); });
        });
    for (const auto& [key, action] : {std::pair{"^I", "complete"},
                                      {"^R", "em-inc-search-prev"},
                                      {"^W", "ed-delete-prev-word"},
                                      {"\\e[3~", "ed-delete-next-char"},
                                      {"\\e[1;5C", "em-next-word"},
                                      {"\\e[1;5D", "ed-prev-word"}}) {
        el_set(editor, EL_BIND, key, action, nullptr);
    }
    el_source(editor, nullptr);
    // After Ctrl-S a write would block, and all supervision with it.
    el_set(editor, EL_SETTY, "-d", "-ixon", nullptr);
    el_set(editor, EL_PREP_TERM, 1);
    HistEvent event;
    history(history_.get(), &event, H_LOAD, history_file_.c_str());
}

LineEditor::~LineEditor() {
    if (is_in_background()) {
        el_set(editor_.get(), EL_EDITMODE, 0);  // so that libedit leaves the shell's modes alone
    }
}

LineEditor::Reading LineEditor::read(std::string prompt) {
    prompt_ = std::move(prompt);
    int length = 0;
    is_reading_ = true;
    const char* const line = el_gets(editor_.get(), &length);
    el_set(editor_.get(), EL_PREP_TERM, has_terminal_ ? 1 : 0);
    is_reading_ = false;
    std::fflush(stdout);
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
    if (auto text = std::exchange(abandoned_, std::nullopt)) {
        return {Reading::Kind::abandoned, std::move(*text)};
    }
    return line == nullptr ? Reading{Reading::Kind::end, {}} : Reading{Reading::Kind::line, line};
}

int LineEditor::read_key(wchar_t& key) {
    std::mbstate_t state{};
    while (!abandoned_) {
        std::fflush(stdout);
        if (!handlers_.await_key()) {
            const LineInfo& line = *el_line(editor_.get());
            abandoned_.emplace(line.buffer, line.lastchar);
            break;
        }
        char byte = 0;
        const auto count = ::read(standard_input, &byte, 1);
        if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) {
            return 0;
        }
        const auto length = count < 0 ? 2 : std::mbrtowc(&key, &byte, 1, &state);
        if (length <= 1) {
            return 1;
        }
        if (length == static_cast<std::size_t>(-1)) {
            state = {};
        }
    }
    return -1;
}

unsigned char LineEditor::complete() {
    const LineInfo& line = *el_line(editor_.get());
    const auto addition = handlers_.complete(std::string(line.buffer, line.cursor));
    if (!addition.empty()) {
        el_insertstr(editor_.get(), addition.c_str());
    }
    return CC_REFRESH;
}

void LineEditor::remember(const std::string& line, bool is_lasting) {
    HistEvent event;
    history(history_.get(), &event, H_ENTER, line.c_str());
    if (is_lasting && !history_file_.empty() &&
        !make_folders(std::string(path::parent(history_file_)))) {
        // Read anew, since another console may have added to it. libedit gives it mode 0600.
        const History lasting = make_history();
        history(lasting.get(), &event, H_LOAD, history_file_.c_str());
        history(lasting.get(), &event, H_ENTER, line.c_str());
        history(lasting.get(), &event, H_SAVE, history_file_.c_str());
    }
}

/// What takes the prompt and the line off the screen, and leaves the cursor where they began.
std::string LineEditor::erasure() const {
    const char* terminal = "";
    el_get(editor_.get(), EL_TERMINAL, &terminal);
    if (std::string_view(terminal) == "dumb") {
        return "\n";
    }
    const LineInfoW& line = *el_wline(editor_.get());
    const auto width = terminal_size().columns;
    std::size_t row = 0;
    std::size_t column = 0;
    for (const wchar_t character : widen(prompt_) + std::wstring(line.buffer, line.cursor)) {
        const int known = wcwidth(character);
        const std::size_t cells = known < 0 ? 2 : known;  // a control shows as ^X
        if (character == L'\n' || column + cells > width) {
            ++row;
            column = 0;
        }
        column += character == L'\n' ? 0 : cells;
        row += column / width;
        column %= width;
    }
    return row == 0 ? "\r\x1b[J" : fmt::format("\r\x1b[{}A\x1b[J", row);
}

void LineEditor::print(std::string_view text) {
    if (text.empty()) {
        return;
    }
    if (shows_prompt()) {
        std::fputs(erasure().c_str(), stdout);
    }
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (shows_prompt()) {
        el_set(editor_.get(), EL_REFRESH);
    }
    std::fflush(stdout);
}

void LineEditor::resize() {
    if (shows_prompt()) {
        std::fputs(erasure().c_str(), stdout);
    }
    el_resize(editor_.get());
    if (shows_prompt()) {
        el_set(editor_.get(), EL_REFRESH);
    }
}

void LineEditor::suspend() {
    el_set(editor_.get(), EL_PREP_TERM, 0);
    has_terminal_ = false;
    suspend_self();
}

void LineEditor::resume() {
    if (has_terminal_ || is_in_background()) {
        return;
    }
    has_terminal_ = true;
    el_resize(editor_.get());  // only the foreground hears of a new size
    el_set(editor_.get(), EL_PREP_TERM, 1);
    if (is_reading_) {
        std::fputs("\r", stdout);
        el_set(editor_.get(), EL_REFRESH);
    }
}

}  // namespace mcpvisor::io
