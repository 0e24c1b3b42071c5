#include <doctest/doctest.h>

#include "mcpvisor/command/running.hpp"

namespace mcpvisor::command {
namespace {

bool is_users_browser(const Strings& names, const Strings& arguments) {
    return is_browser(names, arguments) && !users_browsers({{2, 1, arguments}}).empty();
}

}  // namespace

TEST_CASE("a browser is the user's unless a flag says otherwise") {
    CHECK(is_users_browser({"firefox"}, {"firefox", "http://localhost/?headless"}));
    CHECK(is_users_browser({"firefox-esr"}, {"firefox-esr", "-P", "work", "--new-tab", "-", "--"}));
    CHECK(is_users_browser({"chrome"}, {"/opt/google/chrome/chrome --profile-directory=Default"}));
    for (const char* flag :
         {"--headless", "--headless=new", "-headless", "--remote-debugging-port=0", "-marionette",
          "--remote-debugging-pipe", "--user-data-dir=/tmp/x", "-profile", "--type=renderer",
          "--screenshot"}) {
        CAPTURE(flag);
        CHECK_FALSE(is_users_browser({"chromium"}, {"chromium", flag}));
        CHECK_FALSE(is_users_browser({"chromium"}, {std::string("chromium --a ") + flag + " --b"}));
    }
}

TEST_CASE("a browser and its launcher are automated if either is") {
    const Browser script{2, 1, {"/bin/sh", "/usr/bin/firefox"}};
    const Browser plain{3, 2, {"firefox-bin"}};
    const Browser headless{3, 2, {"firefox-bin", "-headless"}};
    CHECK(users_browsers({script, plain}) == std::vector{2, 3});
    CHECK(users_browsers({script, headless}).empty());
    CHECK(users_browsers({{2, 1, {"/bin/sh", "/usr/bin/firefox", "-headless"}}, plain}).empty());
    CHECK(users_browsers({{3, 2, {"firefox"}, {{"MOZ_HEADLESS", "1"}}}}).empty());
    CHECK(users_browsers({script, plain, {4, 3, {"firefox", "--profile", "work"}}}) ==
          std::vector{2, 3});
}

TEST_CASE("each edition of a browser is one") {
    for (const char* name : {"google-chrome-stable", "brave-browser-nightly", "opera-beta",
                             "firefox-developer-edition", "firefox.real", "vivaldi-snapshot",
                             "microsoft-edge-dev", "zen-bin", "sensible-browser"}) {
        CAPTURE(name);
        CHECK(is_users_browser({name}, {name, "http://localhost/"}));
    }
}

TEST_CASE("a Flatpak's sandbox goes as the browser in it does") {
    const auto is_users = [](const Strings& words) { return is_users_browser({"bwrap"}, words); };
    CHECK(is_users({"bwrap", "--args", "40", "firefox", "http://localhost/"}));
    CHECK(is_users({"/usr/bin/bwrap", "--args", "40", "--", "/app/bin/chromium"}));
    CHECK(is_users({"bwrap", "--args", "40", "--", "/usr/bin/xdg-dbus-proxy", "--args=43"}));
    CHECK_FALSE(is_users({"bwrap", "--args", "40", "--", "firefox", "--headless"}));
    CHECK_FALSE(is_users({"bwrap", "--args", "40", "--", "server", "firefox"}));
    CHECK_FALSE(is_users({"bwrap", "--args", "40", "--"}));
    CHECK_FALSE(is_users({"bwrap", "--ro-bind", "/opt", "/opt/firefox", "server"}));
}

TEST_CASE("what is only named after a browser is none") {
    for (const char* name :
         {"chrome-devtools", "chromedriver", "brave-search-mcp", "zen-mcp", "google-chrome-mcp",
          "brave-browser-mcp", "agent-browser", "browser", "-bin", ""}) {
        CHECK_FALSE(is_users_browser({name}, {name}));
    }
    CHECK_FALSE(is_users_browser({"chromium"}, {}));
}

}  // namespace mcpvisor::command
