#include "prefix.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "options.hpp"

namespace mcpvisor::adopt {
namespace {

/// With nothing that the client would expand.
std::string safe_name(std::string name) {
    const auto is_unsafe = [](char letter) {
        return letter == '$' || letter == '{' ||
               std::iscntrl(static_cast<unsigned char>(letter)) != 0;
    };
    std::ranges::replace_if(name, is_unsafe, '_');
    return name;
}

/// In a form that neither the client nor mcpvisor would misread.
Strings name_option(const std::string& entry_name) {
    const auto name = safe_name(entry_name);
    if (trim(name).empty()) {
        return {};
    }
    const bool is_plain = !name.starts_with('-') && !name.starts_with('~');
    return is_plain ? Strings{"--name", name} : Strings{"--name=" + name};
}

/// The words between its verb and its last `--`, less these options.
Strings options_but(const Launch& launch, const std::vector<std::string_view>& flags) {
    const auto left = config::without_options(launch.written.words, launch.options, flags);
    Strings options;
    for (const auto& word : std::span(left).subspan(2, launch.prefix - 3)) {
        if (word) {
            options.push_back(*word);
        }
    }
    return options;
}

}  // namespace

void replace_first(const Launch& launch, Strings values, Editor& editor) {
    const auto& [command, args, args_beside] = launch.fields;
    const Field& first = launch.written.fields.front();
    if (command.is(Node::Kind::list)) {
        editor.replace(first, values.back());
        values.pop_back();
        editor.prepend(command, values);
        return;
    }
    editor.replace(first, values.front());
    values.erase(values.begin());
    if (values.empty()) {
        return;
    }
    const auto list = '[' + join(values, ", ") + ']';
    if (args.is(Node::Kind::list)) {
        editor.prepend(args, values);
    } else if (args_beside.span().size() > 0) {
        editor.replace(args_beside, list);
    } else {
        editor.add_args(command, list);
    }
}

Strings put_prefix(const Launch& launch, const std::string& program, std::string_view verb,
                   const OptionChanges& options, Editor& editor) {
    const auto& [fields, before] = launch.written;
    const auto [dropped, added] = edits_for(launch.options, options);
    auto words = launch.prefix == 0 ? name_option(launch.entry.name) : options_but(launch, dropped);
    words.insert(words.begin(), {program, std::string(verb)});
    words.insert(words.end(), added.begin(), added.end());
    words.push_back(launch.prefix == 0 ? "--" : before[launch.prefix - 1]);
    const auto length = words.size();
    std::ranges::move(launch.server_words(), std::back_inserter(words));
    if (launch.prefix == 0) {
        auto values = spell(words);
        values.resize(length + launch.written.words_in_first());
        if (fields.front().text() == before.front()) {
            values.back() = fields.front().spelling();
        }
        replace_first(launch, std::move(values), editor);
    } else if (launch.written.words_in_first() > 1) {
        if (words != before) {
            replace_first(launch, spell(words), editor);
        }
    } else {
        auto wanted = config::without_options(before, launch.options, dropped);
        wanted[0] = program;
        wanted[1] = verb;
        for (std::size_t at = 0; at < launch.prefix; ++at) {
            if (const auto& word = wanted[at]; !word) {
                editor.drop(fields[at]);
            } else if (*word != before[at]) {
                editor.replace(fields[at], spell({*word}).front());
            }
        }
        editor.insert_before(fields[launch.prefix - 1], spell(added));
    }
    return words;
}

bool is_named(const Launch& launch, const std::string& name) {
    const auto given = launch.options.last("--name");
    return given == name || given == safe_name(name);
}

Strings added_options(const Launch& launch) {
    return options_but(launch, {"--name", "--lazy", "--dev", "--idle-stop"});
}

bool has_plain_prefix(const Launch& launch) {
    return options_but(launch, {"--lazy", "--dev", "--idle-stop"}) ==
           name_option(launch.entry.name);
}

}  // namespace mcpvisor::adopt
