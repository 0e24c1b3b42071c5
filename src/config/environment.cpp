#include "mcpvisor/config/environment.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::config {
namespace {

constexpr command::WordList base_variables{
    "HOME PATH TMPDIR USER LOGNAME SHELL "
    "LANG LANGUAGE LC_* TZ "
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy "
    "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE "
    "DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR"};

constexpr command::WordList window_variables{
    "_ SHLVL PWD OLDPWD COLUMNS LINES GPG_TTY STARSHIP_SESSION_KEY ATUIN_SESSION ATUIN_HISTORY_ID "
    "WINDOWID TERM_SESSION_ID ITERM_SESSION_ID WT_SESSION SHELL_SESSION_ID GNOME_TERMINAL_* "
    "KONSOLE_DBUS_* KITTY_PID KITTY_WINDOW_ID KITTY_LISTEN_ON KITTY_PUBLIC_KEY WEZTERM_PANE "
    "ALACRITTY_WINDOW_ID ALACRITTY_SOCKET ALACRITTY_LOG TILIX_ID TERMINATOR_UUID "
    "TMUX TMUX_PANE STY WINDOW ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME "
    "SSH_CLIENT SSH_CONNECTION SSH_TTY XDG_SESSION_ID XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID "
    "INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID GIO_LAUNCHED_DESKTOP_FILE_PID "
    "VSCODE_PID VSCODE_CWD VSCODE_IPC_HOOK* VSCODE_GIT_IPC_HANDLE CURSOR_TRACE_ID NVIM "
    "CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_MESSAGING_* "
    "CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS CODEX_THREAD_ID "
    "FNM_MULTISHELL_PATH __MISE_SESSION DIRENV_WATCHES "
    "OPENCODE_PID npm_config_user_agent COPILOT_AGENT_SESSION_ID MCPVISOR_TREE"};

/// Codex puts a folder of its helpers on PATH, new for each session and gone with it.
std::string without_session_folders(std::string_view search_path) {
    // Cut from the text, since an empty place in it has a meaning too.
    std::string kept(search_path);
    const auto folders = path::split_list(search_path);
    for (const auto folder : std::views::reverse(folders)) {
        if (path::name(folder).starts_with("codex-arg0")) {
            const auto at = static_cast<std::size_t>(folder.data() - search_path.data());
            kept.erase(at == 0 ? 0 : at - 1, folder.size() + 1);
        }
    }
    return kept;
}

/// Whether one of `patterns` is the name or, as `NAME_*`, the start of it.
bool is_listed(std::string_view name, const Strings& patterns) {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return command::WordList{pattern}.has(name); });
}

Environment inherit(const Environment& caller, const Strings& pass_env, auto is_inherited) {
    Environment kept;
    for (const auto& [name, value] : caller) {
        if (is_listed(name, pass_env)) {
            kept.emplace(name, value);
        } else if (is_inherited(name)) {
            kept.emplace(name, name == "PATH" ? without_session_folders(value) : value);
        }
    }
    return kept;
}

Strings resolved_words(const Definition& definition, const Disk& disk) {
    auto words = definition.words();
    for (auto& word : words) {
        auto file = path::resolve(definition.cwd, word);
        if (!word.empty() && disk.kind(file) != Disk::Kind::missing) {
            word = std::move(file);
        }
    }
    return words;
}

/// What a caller has chosen to give a server, as opposed to what it happened to have.
Environment deliberate_variables(const Definition& definition) {
    const auto& passed = definition.settings.pass_env;
    const auto base = base_environment(definition.inherited, {});
    Environment chosen = definition.env;
    for (const auto& [name, value] : definition.inherited) {
        secrets::Redactor redactor;
        redactor.learn_inherited({{name, value}});
        if (is_listed(name, passed) || (!base.contains(name) && redactor.redact(value) != value)) {
            chosen.emplace(name, value);
        }
    }
    return chosen;
}

}  // namespace

Environment base_environment(const Environment& caller, const Strings& pass_env) {
    return inherit(caller, pass_env, [](const auto& name) { return base_variables.has(name); });
}

Environment without_window_variables(const Environment& caller, const Strings& pass_env) {
    return inherit(caller, pass_env, [](const auto& name) { return !window_variables.has(name); });
}

void drop_variables(Definition& definition) {
    for (auto* variables : {&definition.inherited, &definition.env}) {
        std::erase_if(*variables, [&](const auto& variable) {
            return is_listed(variable.first, definition.settings.drop_env);
        });
    }
}

Strings differing_variables(const Environment& a, const Environment& b) {
    Environment differing;
    std::ranges::set_symmetric_difference(a, b, std::inserter(differing, differing.end()));
    Strings names;
    for (const auto& [name, value] : differing) {
        names.push_back(name);
    }
    return names;
}

bool are_one_single(const Definition& a, const Definition& b, const Disk& disk) {
    return a.settings.share == Share::single && b.settings.share == Share::single &&
           a.name == b.name && resolved_words(a, disk) == resolved_words(b, disk);
}

Strings conflicting_variables(const Definition& a, const Definition& b) {
    return differing_variables(deliberate_variables(a), deliberate_variables(b));
}

}  // namespace mcpvisor::config
