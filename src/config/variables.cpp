#include "mcpvisor/config/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::config {
namespace {

using enum Trait;

// Linux refuses to launch a program with a longer argument or variable.
constexpr std::size_t longest_value = 128 * kib;

/// The variable's name that opens `text`, or nothing.
std::string_view leading_name(std::string_view text) {
    constexpr std::string_view letters =
        "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const bool is_number = !text.empty() && text[0] >= '0' && text[0] <= '9';
    return text.substr(0, is_number ? 0 : text.find_first_not_of(letters));
}

bool is_lower_case(char letter) {
    return letter >= 'a' && letter <= 'z';
}

bool is_name(std::string_view text) {
    return !text.empty() && leading_name(text) == text;
}

std::optional<std::string_view> after(std::string_view prefix, std::string_view text) {
    return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

/// Whether only a running editor knows the value.
bool needs_editor(std::string_view body) {
    return body.starts_with("command:") || body.starts_with("config:") ||
           body.starts_with("workspaceFolder:") || body == "file" || body == "fileDirname" ||
           body == "relativeFile" || body == "execPath";
}

/// How the dialect starts a reference to an environment variable, if it can.
std::string_view variable_opening(const Dialect& dialect) {
    if (dialect.has(env_prefix)) {
        return "${env:";
    }
    if (dialect.has(shell_braces)) {
        return "${";
    }
    return dialect.has(bare_braces) ? "{env:" : "";
}

/// The `${…}`, `{…}`, `$NAME` or `$${` that opens `text`, if the dialect has that form.
std::string_view leading_reference(std::string_view text, const Dialect& dialect) {
    if (dialect.has(double_dollar) && text.starts_with("$${")) {
        return text.substr(0, 3);
    }
    if (text.starts_with("${") || (dialect.has(bare_braces) && text.starts_with('{'))) {
        return text.substr(0, text.find('}') + 1);
    }
    const bool is_bare = text.starts_with('$') && dialect.has(bare_dollar);
    const auto name = is_bare ? leading_name(text.substr(1)) : "";
    return text.substr(0, name.empty() ? 0 : name.size() + 1);
}

}  // namespace

std::string Expander::env_value(const Field& field) {
    return expand(field.text(), field,
                  dialect_.has(empty_in_env) ? Unset::empties : dialect_.unset);
}

std::string Expander::word(std::string_view written, const Field& field) {
    return dialect_.has(tilde) ? expand_path(written, field)
                               : expand(written, field, dialect_.unset);
}

std::string Expander::expand_path(std::string_view written, const Field& field) {
    if (written != "~" && !written.starts_with("~/")) {
        return expand(written, field, dialect_.unset);
    }
    return look_up("HOME", field, Unset::fails).value_or("~") +
           expand(written.substr(1), field, dialect_.unset);
}

std::string Expander::expand(std::string_view written, const Field& field, Unset unset) {
    std::string result;
    while (!written.empty()) {
        const auto reference = leading_reference(written, dialect_);
        const auto value = reference.empty() ? std::nullopt : resolve(reference, field, unset);
        result += value ? *value : written.substr(0, 1);
        written.remove_prefix(value ? reference.size() : 1);
        if (std::max(result.size(), written.size()) >= longest_value) {
            throw Fault(field.problem("it is too long to give to a program", "pass it in a file"));
        }
    }
    return result;
}

std::optional<std::string> Expander::resolve(std::string_view reference, const Field& field,
                                             Unset unset) {
    if (reference == "$${") {
        return "${";
    }
    if (const auto name = reference.substr(1); !reference.ends_with('}')) {
        if (environment_.contains(name) || std::ranges::none_of(name, is_lower_case)) {
            return look_up(name, field, unset);
        }
        // It may be the tail of a password, so it is not named.
        reader_.warn(field.problem("a $ in it starts a variable that is not set", "set that one"));
        return unset == Unset::empties ? std::optional<std::string>("") : std::nullopt;
    }
    const auto body = reference.substr(0, reference.size() - 1).substr(reference.find('{') + 1);
    const auto env_name = after("env:", body);
    if (reference.starts_with('{')) {
        if (const auto file = after("file:", body)) {
            return file_content(*file, field);
        }
        return env_name ? look_up(*env_name, field, unset) : std::nullopt;
    }
    if (body.starts_with("input:")) {
        return input(body, field);
    }
    if (auto value = editor_value(body, field)) {
        return value;
    }
    const auto rest = env_name.value_or(body);
    const auto name = leading_name(rest);
    const auto fallback = after(":-", rest.substr(name.size()));
    if (dialect_.has(env_name ? env_prefix : shell_braces) && !name.empty()) {
        if (fallback && dialect_.has(shell_braces)) {
            return environment_.contains(name) ? look_up(name, field, unset)
                                               : std::string(*fallback);
        }
        if (name == rest) {
            return look_up(name, field, unset);
        }
    }
    warn_if_foreign(body, field);
    return std::nullopt;
}

std::optional<std::string> Expander::input(std::string_view body, const Field& field) {
    const auto& inputs = reader_.context().inputs;
    if (const auto id = *after("input:", body); inputs.contains(id)) {
        const auto answer = variable(inputs, id);
        redactor_.learn_configured("password", answer);  // whatever its name: most are secret
        return std::string(answer);
    }
    if (dialect_.unset == Unset::stays) {
        warn_if_foreign(body, field);
        return std::nullopt;
    }
    return leave_to_editor(field, {fmt::format("${{{}}} is an answer that only the editor knows",
                                               shorten(body, longest_shown_name)),
                                   "use a variable or envFile"});
}

std::optional<std::string> Expander::editor_value(std::string_view name, const Field& field) {
    const auto& workspace = reader_.context().workspace;
    if (name == "workspaceFolder" && dialect_.has(workspace_folder)) {
        return workspace;
    }
    if (!dialect_.has(editor_names)) {
        return std::nullopt;
    }
    if (name == "workspaceRoot" || name == "cwd" ||
        after("workspaceFolder:", name) == path::name(workspace)) {
        return workspace;
    }
    if (name == "workspaceFolderBasename") {
        return std::string(path::name(workspace));
    }
    if (name == "userHome") {
        return look_up("HOME", field, Unset::fails);
    }
    constexpr std::string_view short_for_separator = "/";
    if (name == "pathSeparator" || name == short_for_separator) {
        return std::string(1, path::separator);
    }
    if (needs_editor(name)) {
        return leave_to_editor(
            field, {fmt::format("only the editor knows ${{{}}}", shorten(name, longest_shown_name)),
                    "write its value instead"});
    }
    return std::nullopt;
}

std::optional<std::string> Expander::look_up(std::string_view name, const Field& field,
                                             Unset unset) {
    if (const auto found = environment_.find(name); found != environment_.end()) {
        redactor_.learn_inherited({*found});
        if (variable(reader_.context().environment, name) != found->second) {
            // It is from one of the client's files.
            redactor_.learn_configured(name, found->second);
        }
        return found->second;
    }
    const auto complaint = [&](std::string_view outcome) {
        return Failure{
            fmt::format("the variable {} is not set{}", shorten(name, longest_shown_name), outcome),
            "set it where the client or mcpvisor starts"};
    };
    switch (unset) {
    case Unset::fails: return give_up(field, complaint(""));
    case Unset::stays:
        has_left_any_ = true;
        reader_.warn(field.problem(complaint(", so it stays as written")));
        break;
    case Unset::empties: reader_.warn(field.problem(complaint(", so it is empty"))); return "";
    }
    return std::nullopt;
}

std::optional<std::string> Expander::file_content(std::string_view name, const Field& field) {
    const auto home = variable(reader_.context().environment, "HOME");
    const auto file = name.starts_with("~/") ? path::clean(path::join(home, name.substr(2)))
                                             : path::resolve(path::parent(field.file()), name);
    std::optional<std::string> content;
    try {
        content = reader_.text(file, longest_value);
    } catch (const Fault& fault) {
        return give_up(field, fault.failure());
    }
    if (!content) {
        return give_up(field, {file + " does not exist", "create it or fix the path"});
    }
    redactor_.learn_configured(path::name(file), trim(*content));
    return std::string(trim(*content));
}

std::nullopt_t Expander::give_up(const Field& field, const Failure& failure) {
    if (!lenient_) {
        throw Fault(field.problem(failure));
    }
    reader_.warn(field.problem(failure));
    return std::nullopt;
}

std::nullopt_t Expander::leave_to_editor(const Field& field, const Failure& failure) {
    if (!lenient_) {
        throw UnsupportedEntry(Unsupported::editor_variable, field.problem(failure));
    }
    return give_up(field, failure);
}

/// Entries are often pasted from one client's file into another's.
void Expander::warn_if_foreign(std::string_view body, const Field& field) {
    const auto without_default = body.substr(0, body.find(":-"));
    const auto name = after("env:", without_default).value_or(without_default);
    if (!is_name(name) && !body.starts_with("input:")) {
        return;
    }
    // A lower-case name is an editor's, which no environment variable stands in for.
    const bool is_editors = is_lower_case(body.front()) && !body.starts_with("env:");
    const auto opening = is_editors ? "" : variable_opening(dialect_);
    const auto fix =
        opening.empty() ? "write its value instead" : fmt::format("write {}{}}}", opening, name);
    reader_.warn(field.problem(fmt::format("{} doesn't expand ${{{}{}}}", dialect_.client,
                                           shorten(without_default, longest_shown_name),
                                           without_default == body ? "" : ":-…"),
                               fix));
}

}  // namespace mcpvisor::config
