#include "raw_settings.hpp"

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
        const auto wanted = key.placeholder.empty() ? "true or false" : key.placeholder;
        throw Fault(value == field.text() ? field.problem(error.failure())
                                          : field.problem("its variables expand to a bad value",
                                                          fmt::format("give {}", wanted)));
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
            reader.warn(member.problem("it is ignored", fmt::format("did you mean {}?", *meant)));
        }
    }
}

}  // namespace mcpvisor::config
