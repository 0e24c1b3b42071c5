#include "hook_settings.hpp"

#include <fmt/core.h>

#include "diff.hpp"
#include "editor.hpp"
#include "hook.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/reader.hpp"

namespace mcpvisor::adopt {
namespace {

Splices with_prefix(const Field& root, const std::string& script) {
    Editor editor(root);
    const auto env = root["env"];
    const auto value = spell({script}).front();
    if (!root.is(Node::Kind::table) || (env.span().size() > 0 && !env.is(Node::Kind::table))) {
        throw document::Fault((env ? env : root).problem("it is no object", "correct the file"));
    }
    if (env[prefix_variable].span().size() > 0) {
        editor.replace(env[prefix_variable], value);
    } else if (env) {
        editor.add_member(env, prefix_variable, value);
    } else {
        editor.add_member(root, "env", fmt::format(R"({{"{}": {}}})", prefix_variable, value));
    }
    return editor.splices();
}

Splices without_prefix(const Field& root, const Strings& made) {
    Editor editor(root);
    if (root["env"].children().size() == 1 && includes(made, "env")) {
        editor.remove_member(root, "env");
    } else {
        editor.remove_member(root["env"], prefix_variable);
    }
    return editor.splices();
}

}  // namespace

SettingsEdit::SettingsEdit(const std::string& file, const std::string& script,
                           const Strings& earlier, const Disk& disk)
    : made(earlier) {
    const auto opening = disk.read(file, 1);
    const bool is_blank = opening.value_or("").empty();
    const auto source = is_blank ? document::Source("{}\n") : config::read_config(file, disk);
    before = after = is_blank ? opening : source.bytes();
    std::vector<document::Problem> repeats;
    const auto settings = document::parse(file, source.text(), repeats);
    const Field root(settings);
    if (const auto now = root["env"][prefix_variable].raw_text();
        script.empty() ? !is_our_hook(now) : now == script) {
        return;
    }
    const auto splices = script.empty() ? without_prefix(root, earlier) : with_prefix(root, script);
    const auto edited = source.with(splices);
    const auto document = document::parse_or_empty(file, edited.text());
    const Field result(document);
    if (!result || result["env"][prefix_variable].raw_text() != script) {
        throw Error(file + " is unchanged, since it would not read as it should after the edit",
                    fmt::format("edit its {} by hand", prefix_variable));
    }
    diff = masked_diff(root, result, splices);
    after = edited.bytes();
    if (result.children().empty() && includes(earlier, "object")) {
        after = includes(earlier, "file") ? std::nullopt : std::optional<std::string>("");
    }
    made.clear();
    for (const auto& [part, is_made] :
         {std::pair{"folder", disk.kind(std::string(path::parent(file))) == Disk::Kind::missing},
          {"file", !opening},
          {"object", is_blank},
          {"env", !root["env"]}}) {
        if (is_made) {
            made.emplace_back(part);
        }
    }
}

}  // namespace mcpvisor::adopt
