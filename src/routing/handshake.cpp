#include "mcpvisor/routing/handshake.hpp"

namespace mcpvisor::routing {
namespace {

Strings compare_results(std::string_view before, std::string_view after) {
    Strings differences;
    const auto version = json::member(after, "protocolVersion");
    if (!json::same_scalar(json::member(before, "protocolVersion"), version)) {
        differences.push_back("protocol version " + json::unquote(version));
    }
    for (const std::string_view name :
         {"tools", "prompts", "resources", "logging", "completions"}) {
        const auto has_it = [&](std::string_view result) {
            return json::find(result, {"capabilities", name}).starts_with('{');
        };
        if (has_it(after) && !has_it(before)) {
            differences.emplace_back(name);
        }
    }
    return differences;
}

}  // namespace

Audience Audience::of(mcp::Era era, std::string_view introduction) {
    const auto field = [&](std::string_view legacy, std::string_view modern) {
        return json::member(introduction, era == mcp::Era::legacy ? legacy : modern);
    };
    return {era, json::unquote(field("protocolVersion", mcp::meta::version)),
            json::unquote(json::member(field("clientInfo", mcp::meta::client), "name")),
            json::canonical(field("capabilities", mcp::meta::capabilities))};
}

std::string Audience::serialize() const {
    // What the client wrote stays text.
    return json::object({{"era", era == mcp::Era::legacy ? R"("legacy")" : R"("modern")"},
                         {"protocolVersion", json::quote(version)},
                         {"client", json::quote(client)},
                         {"capabilities", capabilities}});
}

Audience Audience::parse(std::string_view text) {
    const auto field = [&](std::string_view key) { return json::unquote(json::member(text, key)); };
    return {field("era") == "legacy" ? mcp::Era::legacy : mcp::Era::modern,
            field("protocolVersion"), field("client"),
            std::string(json::member(text, "capabilities"))};
}

/// A discovery changes nothing for a process that has shaken hands.
bool Handshake::take_result(mcp::Method method, std::string_view result) {
    if (method == mcp::Method::discover && is_legacy()) {
        return false;
    }
    result_ = result;
    version_ = json::unquote(json::member(result, "protocolVersion"));
    return true;
}

void Handshake::accept(const mcp::Message& request, std::string_view result) {
    if (!take_result(request.method, result)) {
        return;
    }
    if (request.method == mcp::Method::initialize) {
        era_ = mcp::Era::legacy;
        introduction_ = request.body.empty() ? "{}" : request.body;
    } else if (era() == mcp::Era::unknown) {
        assume_modern(request);
    }
}

Strings Handshake::accept_replay(mcp::Method method, std::string_view result) {
    auto differences = result_.empty() ? Strings{} : compare_results(result_, result);
    take_result(method, result);
    return differences;
}

void Handshake::assume_modern(const mcp::Message& request) {
    using namespace mcp::meta;
    era_ = mcp::Era::modern;
    introduction_ =
        json::object({{mcp::meta::version, json::member(request.meta, mcp::meta::version)},
                      {capabilities, json::member(request.meta, capabilities)},
                      {client, json::member(request.meta, client)}});
}

std::string Handshake::as_client(std::string_view params) const {
    return era_ == mcp::Era::modern ? json::with(params, {"_meta"}, introduction_)
                                    : std::string(params);
}

bool Handshake::offers(const mcp::ListKind& kind) const {
    return !json::find(result_, {"capabilities", kind.capability}).empty();
}

}  // namespace mcpvisor::routing
