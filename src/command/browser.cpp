#include "mcpvisor/command/browser.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {
namespace {

// Whole names, since many a server's begins with a browser's. macOS starts the user's browser by
// itself, outside the tree.
constexpr WordList browsers{
    "www-browser x-www-browser gnome-www-browser sensible-browser chrome chromium "
    "ungoogled-chromium google-chrome brave msedge microsoft-edge vivaldi opera thorium helium "
    "cromite iridium slimjet yandex_browser yandex-browser firefox librewolf waterfox floorp "
    "icecat abrowser mullvadbrowser mullvad-browser palemoon seamonkey zen epiphany falkon "
    "konqueror angelfish midori qutebrowser luakit nyxt ladybird"};

// What a package adds to such a name.
constexpr WordList editions{
    "browser bin real wayland stable esr beta dev developer edition devedition unstable nightly "
    "canary snapshot"};

// Without their dashes. The last two mark a part of a browser, which goes as its parent does.
constexpr WordList foreign_flags{
    "remote-debugging-* start-debugger-server headless screenshot marionette juggler-pipe "
    "enable-automation "
    "automation automation-mode test-type user-data-dir profile temp-profile basedir temp-basedir "
    "type contentproc"};

bool is_browsers_name(std::string_view name) {
    for (auto at = name.find_last_of("-."); !browsers.has(name); at = name.find_last_of("-.")) {
        if (at == std::string_view::npos || !editions.has(name.substr(at + 1))) {
            return false;
        }
        name = name.substr(0, at);
    }
    return true;
}

/// Flatpak runs `bwrap --args FD [--] PROGRAM`, whose end would be that of all in the sandbox. It
/// runs a proxy for the desktop's bus in the same way, which ends when the sandbox does.
bool is_part_of_flatpak(const Strings& arguments) {
    const std::size_t at = arguments.size() > 3 && arguments[3] == "--" ? 4 : 3;
    if (arguments.size() <= at || path::name(arguments[0]) != "bwrap" || arguments[1] != "--args") {
        return false;
    }
    const auto program = path::name(arguments[at]);
    return is_browsers_name(program) || program == "xdg-dbus-proxy";
}

}  // namespace

bool is_users_browser(const Strings& names, const Strings& arguments) {
    const auto is_foreign = [](std::string_view word) {
        const auto parts =
            split(word.substr(std::min(word.find_first_not_of('-'), word.size())), "=");
        return word.starts_with('-') && !parts.empty() && foreign_flags.has(parts[0]);
    };
    // A process that is exiting shows no arguments. Chromium rewrites its own as one.
    return !arguments.empty() &&
           (std::ranges::any_of(names, is_browsers_name) || is_part_of_flatpak(arguments)) &&
           std::ranges::none_of(split(join(arguments, " "), " "), is_foreign);
}

bool is_crash_reporter(const Strings& names) {
    return std::ranges::any_of(names, [](const std::string& name) {
        return WordList{"chrome_crashpad* msedge_crashpad* crashhelper"}.has(name);
    });
}

}  // namespace mcpvisor::command
