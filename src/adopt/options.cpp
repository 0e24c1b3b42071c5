#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mcpvisor::adopt {
namespace {

/// The values that `flag` is to have. A switch that is given has one, which is empty.
Strings wanted_values(std::string_view flag, Strings values, const OptionChanges& changes) {
    const auto key = std::ranges::find(config::keys(), flag, &config::Key::flag);
    const bool is_list = key != config::keys().end() && key->arity == config::Key::Arity::list;
    const bool is_overruled = (flag == "--watch" && changes.gives("--no-watch")) ||
                              (flag == "--no-watch" && changes.gives("--watch"));
    if (is_overruled || includes(changes.removed, flag)) {
        values.clear();
    }
    for (const auto& [given, value] : changes.given) {
        if (given == flag && !is_list) {
            values = {value};
        } else if (given == flag && !includes(values, value)) {
            values.push_back(value);
        }
    }
    return values;
}

}  // namespace

void OptionChanges::turn(const std::string& flag, bool is_on) {
    if (is_on) {
        given.emplace_back(flag, "");
    } else {
        removed.push_back(flag);
    }
}

bool OptionChanges::gives(std::string_view flag) const {
    return std::ranges::any_of(given, [&](const auto& option) { return option.first == flag; });
}

OptionEdits edits_for(const config::Arguments& present, const OptionChanges& changes) {
    OptionEdits edits;
    for (const config::Option& option : config::server_options()) {
        const auto values = present.all(option.flag);
        const auto wanted = wanted_values(option.flag, values, changes);
        const bool only_grows = std::ranges::mismatch(values, wanted).in1 == values.end();
        if (!only_grows) {
            edits.dropped.push_back(option.flag);
        }
        for (auto at = only_grows ? values.size() : 0; at < wanted.size(); ++at) {
            const auto& value = wanted[at];
            const bool is_joined = value.starts_with('-');  // or it might pass for an option
            edits.added.push_back(is_joined ? fmt::format("{}={}", option.flag, value)
                                            : std::string(option.flag));
            if (!is_joined && !option.placeholder.empty()) {
                edits.added.push_back(value);
            }
        }
    }
    return edits;
}

Strings with_changes(const Strings& options, const OptionChanges& changes) {
    const auto present = config::read_arguments(config::run_syntax(), options);
    const auto [dropped, added] = edits_for(present, changes);
    Strings result;
    for (const auto& word : config::without_options(options, present, dropped)) {
        if (word) {
            result.push_back(*word);
        }
    }
    result.insert(result.end(), added.begin(), added.end());
    config::settings_given(config::read_arguments(config::run_syntax(), result));
    return result;
}

}  // namespace mcpvisor::adopt
