#include <doctest/doctest.h>

#include "mcpvisor/base/text.hpp"

using namespace mcpvisor;

TEST_CASE("closest forgives a slip for every three letters, and case") {
    const Strings words{"backoff", "backoffMax", "watch", "db"};
    CHECK(closest("wacth", words) == "watch");
    CHECK(closest("wach", words) == "watch");
    CHECK(closest("backoff_max", words) == "backoffMax");
    CHECK(closest("DB", words) == "db");
    CHECK_FALSE(closest("dc", words));
    CHECK_FALSE(closest("witty", words));
    CHECK_FALSE(closest("", words));
    CHECK_FALSE(closest("watch", {}));
}
