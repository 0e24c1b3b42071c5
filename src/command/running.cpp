#include "mcpvisor/command/running.hpp"

#include <algorithm>
#include <iterator>
#include <set>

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

// Without their dashes.
constexpr WordList automation_flags{
    "remote-debugging-* start-debugger-server headless screenshot marionette juggler-pipe "
    "enable-automation automation automation-mode test-type user-data-dir profile temp-profile "
    "basedir temp-basedir"};

// These mark a part of a browser, which goes as its parent does.
constexpr WordList part_flags{"type contentproc"};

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

/// Chromium rewrites its arguments as one.
bool has_flag(const Strings& arguments, const WordList& flags) {
    return std::ranges::any_of(split(join(arguments, " "), " "), [&](std::string_view word) {
        const auto parts =
            split(word.substr(std::min(word.find_first_not_of('-'), word.size())), "=");
        return word.starts_with('-') && !parts.empty() && flags.has(parts[0]);
    });
}

bool is_automated(const Browser& browser) {
    return has_flag(browser.arguments, automation_flags) ||
           !variable(browser.environment, "MOZ_HEADLESS").empty() ||
           !variable(browser.environment, "MOZ_MARIONETTE").empty();
}

/// A script or a sandbox. A browser itself may open another profile at its user's wish.
bool is_launcher(const Browser& browser) {
    const auto words = split(browser.arguments.front(), " ");
    return !words.empty() && !is_browsers_name(path::name(words.front()));
}

}  // namespace

bool is_browser(const Strings& names, const Strings& arguments) {
    // A process that is exiting shows no arguments.
    return !arguments.empty() &&
           (std::ranges::any_of(names, is_browsers_name) || is_part_of_flatpak(arguments)) &&
           !has_flag(arguments, part_flags);
}

std::vector<int> users_browsers(std::vector<Browser> found) {
    std::set<int> automated;
    std::set<int> their_parents;
    const auto take_if_automated = [&](const Browser& browser) {
        if (!is_automated(browser) && !automated.contains(browser.parent) &&
            !(their_parents.contains(browser.pid) && is_launcher(browser))) {
            return false;
        }
        automated.insert(browser.pid);
        their_parents.insert(browser.parent);
        return true;
    };
    while (std::erase_if(found, take_if_automated) > 0) {
    }
    std::vector<int> users;
    std::ranges::transform(found, std::back_inserter(users), &Browser::pid);
    return users;
}

bool is_crash_reporter(const Strings& names) {
    return std::ranges::any_of(names, [](const std::string& name) {
        return WordList{"chrome_crashpad* msedge_crashpad* crashhelper"}.has(name);
    });
}

bool invites_debugger(const Strings& arguments, const Environment& environment) {
    constexpr WordList agents{
        "--inspect --inspect=* --inspect-brk* --inspect-wait* debugpy -agentlib:jdwp=*"};
    // debugpy.listen() starts an adapter from the package's own folder.
    const auto is_agent = [&](std::string_view word) {
        return agents.has(word) || path::name(word) == "debugpy" ||
               !path::after_folder(word, "debugpy").empty();
    };
    const auto options_have_one = [&](std::string_view name) {
        return std::ranges::any_of(split(variable(environment, name), " "), is_agent);
    };
    return std::ranges::any_of(arguments, is_agent) || options_have_one("NODE_OPTIONS") ||
           options_have_one("JAVA_TOOL_OPTIONS");
}

}  // namespace mcpvisor::command
