#include "mcpvisor/adopt/reach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace mcpvisor::adopt {
namespace {

/// Names under their headings, in the order in which those came.
class Groups {
public:
    void add(const std::string& heading, const std::string& name) {
        if (!names_.contains(heading)) {
            headings_.push_back(heading);
        }
        if (!includes(names_[heading], name)) {
            names_[heading].push_back(name);
        }
    }

    const Strings& headings() const { return headings_; }
    const Strings& under(const std::string& heading) const { return names_.at(heading); }

private:
    Strings headings_;
    std::map<std::string, Strings> names_;
};

}  // namespace

std::string Reach::text(const Strings& listed) const {
    Groups places;
    Groups fixes;
    for (const auto& [name, client, file, origin, reason, fix] : unsupervised) {
        const auto place = origin.empty() ? file : fmt::format("{}'s {}", client, origin);
        if (!includes(listed, file)) {
            places.add(fmt::format("in {}: {}", place, reason), name);
        }
        if (!fix.empty()) {
            fixes.add(fix, name);
        }
    }
    std::string lines;
    const auto add_line = [&](const std::string& line) { lines += printable(line) + '\n'; };
    if (hook_fault) {
        add_line(hook_fault->text());
    }
    if (!hooked.empty()) {
        add_line("Claude Code's hook supervises " + join(hooked, ", ") + ".");
    }
    if (!places.headings().empty()) {
        add_line(listed.empty() ? "Not supervised:" : "Also not supervised:");
    }
    for (const auto& place : places.headings()) {
        add_line("  " + join(places.under(place), ", "));
        add_line("    " + place);
    }
    for (const auto& fix : fixes.headings()) {
        add_line(fmt::format("To supervise {}: {}", list_some(fixes.under(fix), 3), fix));
    }
    return lines;
}

json::Value Reach::json() const {
    auto rows = json::Value::array();
    for (const auto& [name, client, file, origin, reason, fix] : unsupervised) {
        rows.push_back({{"name", printable(name)},
                        {"client", json::or_null(client)},
                        {"file", printable(file)},
                        {"plugin", json::or_null(printable(origin))},
                        {"reason", printable(reason)},
                        {"mend", json::or_null(printable(fix))}});
    }
    return rows;
}

}  // namespace mcpvisor::adopt
