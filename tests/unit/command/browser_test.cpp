#include "mcpvisor/command/browser.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::command {

TEST_CASE("a browser is the user's unless a flag says otherwise") {
    CHECK(is_users_browser({"firefox"}, {"firefox", "http://localhost/?headless"}));
    CHECK(is_users_browser({"firefox-esr"}, {"firefox-esr", "-P", "work", "--new-tab", "-", "--"}));
    CHECK(is_users_browser({"chrome"}, {"/opt/google/chrome/chrome --profile-directory=Default"}));
    for (const char* flag :
         {"--headless", "--headless=new", "-headless", "--remote-debugging-port=0", "-marionette",
          "--remote-debugging-pipe", "--user-data-dir=/tmp/x", "-profile", "--type=renderer"}) {
        CAPTURE(flag);
        CHECK_FALSE(is_users_browser({"chromium"}, {"chromium", flag}));
        CHECK_FALSE(is_users_browser({"chromium"}, {std::string("chromium --a ") + flag + " --b"}));
    }
}

TEST_CASE("what is only named after a browser is none") {
    for (const char* name : {"chrome-devtools", "chromedriver", "brave-search-mcp", "zen-mcp"}) {
        CHECK_FALSE(is_users_browser({name}, {name}));
    }
    CHECK_FALSE(is_users_browser({"chromium"}, {}));
}

}  // namespace mcpvisor::command
