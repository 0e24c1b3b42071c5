#include "mcpvisor/config/environment.hpp"

#include <algorithm>

namespace mcpvisor::config {
namespace {

constexpr std::string_view base_variables =
    "HOME PATH TMPDIR USER LOGNAME SHELL "
    "LANG LANGUAGE LC_* TZ "
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy "
    "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE "
    "DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR";

constexpr std::string_view window_variables =
    "_ SHLVL PWD OLDPWD COLUMNS LINES GPG_TTY STARSHIP_SESSION_KEY ATUIN_SESSION ATUIN_HISTORY_ID "
    "WINDOWID TERM_SESSION_ID ITERM_SESSION_ID WT_SESSION SHELL_SESSION_ID GNOME_TERMINAL_* "
    "KONSOLE_DBUS_* KITTY_PID KITTY_WINDOW_ID KITTY_LISTEN_ON KITTY_PUBLIC_KEY WEZTERM_PANE "
    "ALACRITTY_WINDOW_ID ALACRITTY_SOCKET ALACRITTY_LOG TILIX_ID TERMINATOR_UUID "
    "TMUX TMUX_PANE STY WINDOW ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME "
    "SSH_CLIENT SSH_CONNECTION SSH_TTY XDG_SESSION_ID XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID "
    "INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID GIO_LAUNCHED_DESKTOP_FILE_PID "
    "VSCODE_PID VSCODE_CWD VSCODE_IPC_HOOK* VSCODE_GIT_IPC_HANDLE CURSOR_TRACE_ID NVIM "
    "CLAUDE_CODE_SSE_PORT MCPVISOR_TREE";

bool matches_any(std::string_view name, const auto& patterns) {
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                      : name == pattern;
    });
}

}  // namespace

Environment base_environment(const Environment& caller, const Strings& pass_env) {
    const auto base = split(base_variables, " ");
    Environment kept;
    for (const auto& [name, value] : caller) {
        if (matches_any(name, base) || matches_any(name, pass_env)) {
            kept.emplace(name, value);
        }
    }
    return kept;
}

Environment without_window_variables(const Environment& caller) {
    const auto per_window = split(window_variables, " ");
    auto kept = caller;
    std::erase_if(kept, [&](const auto& pair) { return matches_any(pair.first, per_window); });
    return kept;
}

}  // namespace mcpvisor::config
