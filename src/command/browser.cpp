#include "mcpvisor/command/browser.hpp"

#include <algorithm>

#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {
namespace {

// Whole names, since many a server's begins with a browser's. macOS starts the user's browser by
// itself, outside the tree.
constexpr WordList browsers{
    "x-www-browser gnome-www-browser chrome chromium chromium-browser ungoogled-chromium "
    "google-chrome google-chrome-* brave brave-browser brave-browser-* msedge microsoft-edge "
    "microsoft-edge-* vivaldi vivaldi-bin vivaldi-stable opera thorium thorium-browser helium "
    "yandex_browser firefox firefox-bin firefox-esr librewolf waterfox floorp icecat palemoon "
    "seamonkey zen zen-bin zen-browser epiphany epiphany-browser falkon konqueror midori "
    "qutebrowser"};

// Without their dashes. The last two mark a part of a browser, which goes as its parent does.
constexpr WordList foreign_flags{
    "remote-debugging-* start-debugger-server headless marionette juggler-pipe enable-automation "
    "automation automation-mode test-type user-data-dir profile temp-profile basedir temp-basedir "
    "type contentproc"};

bool has_any(const WordList& list, const Strings& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return list.has(name); });
}

}  // namespace

bool is_users_browser(const Strings& names, const Strings& arguments) {
    const auto is_foreign = [](std::string_view word) {
        const auto parts =
            split(word.substr(std::min(word.find_first_not_of('-'), word.size())), "=");
        return word.starts_with('-') && !parts.empty() && foreign_flags.has(parts[0]);
    };
    // A process that is exiting shows no arguments. Chromium rewrites its own as one.
    return !arguments.empty() && has_any(browsers, names) &&
           std::ranges::none_of(split(join(arguments, " "), " "), is_foreign);
}

bool is_crash_reporter(const Strings& names) {
    return has_any({"chrome_crashpad* msedge_crashpad* crashhelper"}, names);
}

}  // namespace mcpvisor::command
