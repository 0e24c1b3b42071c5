#include "mcpvisor/config/raw_settings.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/suggest.hpp"

namespace mcpvisor::config {
namespace {

std::string read_value(const Key& key, const Field& field, Expander& expander) {
    auto value = key.arity == Key::Arity::list ? expander.path(field) : expander.text(field);
    try {
        Settings trial;
        key.apply(trial, value);
    } catch (const Error& error) {
        // The error quotes the value, and a variable's may be a secret.
        throw Fault(field.problem(
            value == field.text()
                ? error.what()
                : fmt::format("its variables expand to a bad value; give {}",
                              key.placeholder.empty() ? "true or false" : key.placeholder)));
    }
    return value;
}

}  // namespace

RawSettings read_settings(const Field& table, Expander& expander) {
    RawSettings raw;
    for (const Key& key : keys()) {
        const auto field = table[key.name];
        const bool is_vs_codes = key.name == "dev" && field.is(document::Node::Kind::table);
        if (field && !is_vs_codes) {
            auto& values = raw[key.name];
            const bool is_list = key.arity == Key::Arity::list;
            for (const auto& item : is_list ? field.one_or_more() : std::vector{field}) {
                values.push_back(read_value(key, item, expander));
            }
        }
    }
    return raw;
}

void warn_of_typos(const Field& table, const Strings& known, Reader& reader) {
    for (const auto& member : table.members()) {
        if (const auto meant = closest(member.name(), known); meant && *meant != member.name()) {
            reader.warn(member.problem(fmt::format("it is ignored; did you mean {}?", *meant)));
        }
    }
}

}  // namespace mcpvisor::config
