#include "mcpvisor/mcp/json_value.hpp"

#include <doctest/doctest.h>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor {

TEST_CASE("JSON for others is valid, whatever bytes a name has") {
    const json::Value row{{"z", "caf\xe9\n"}, {"a\xff", json::or_null("")}, {"é", {1, true}}};
    CHECK(json::write(row) == "{\"z\":\"caf\uFFFD\\n\",\"a\uFFFD\":null,\"é\":[1,true]}");
}

TEST_CASE("JSON for our own processes keeps every byte") {
    std::string bytes = "é\U0001F600";
    for (int byte = 0; byte < 256; ++byte) {
        bytes += static_cast<char>(byte);
    }
    const auto text = json::write_bytes(
        {{"caf\xe9", json::Value::array({bytes})}, {"none", json::Value::object()}});
    const auto elements = json::elements(json::member(text, "caf\xe9"));
    REQUIRE(elements.size() == 1);
    CHECK(json::unquote(elements.front()) == bytes);
    CHECK(json::member(text, "none") == "{}");
}

}  // namespace mcpvisor
