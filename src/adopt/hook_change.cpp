#include "hook_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "backups.hpp"
#include "diff.hpp"
#include "editor.hpp"
#include "file_change.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/reader.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr const char* bash_file = "/bin/bash";
constexpr std::string_view no_settings = "{}\n";

std::string users_settings(const Environment& environment) {
    return config::locate(config::claude_folder, environment, "settings.json");
}

std::string prefix_in(const std::string& settings_file) {
    const auto settings = config::read_or_empty(settings_file, io::real_disk());
    return Field(settings)["env"][prefix_variable].raw_text();
}

bool is_our_hook(std::string_view prefix) {
    return path::ends_with(prefix, end_of_hooks_path);
}

/// The one that the settings name, or else where a new one goes; empty if there is no home.
std::string script_for(const Environment& environment) {
    if (auto prefix = prefix_in(users_settings(environment)); is_our_hook(prefix)) {
        return prefix;
    }
    const auto data = io::data_folder(environment);
    return data.empty() ? "" : path::join(path::parent(data), end_of_hooks_path);
}

/// Claude Code sets the variable within itself, so only its children show it.
Strings users_of(const std::string& script, const Environment& environment) {
    Strings users;
    for (const auto& [pid, process] : platform::read_process_table()) {
        const bool is_claude = process.name.starts_with("claude") && process.is_ours &&
                               users_settings(process.environment) == users_settings(environment);
        if (is_claude || variable(process.environment, prefix_variable) == script) {
            users.push_back(fmt::format("{} (pid {})", process.name, pid));
        }
    }
    return users;
}

std::string spell_options(const Strings& options) {
    std::string text;
    for (const auto& word : options) {
        text += " " + command::quote(word);
    }
    return text.empty() ? " no options" : text;
}

void require_written(std::error_code error, const std::string& file) {
    if (error) {
        io::throw_failure("write " + file, error);
    }
}

}  // namespace

bool HookChange::is_to_undo(const config::Context& context) {
    const auto settings = users_settings(context.environment);
    // Even a broken file may name it.
    return io::status_of(script_for(context.environment)) ||
           contains(io::read_file(settings, 64 * mib).value_or(""), end_of_hooks_path);
}

HookChange::HookChange(const Choices& choices, const config::Context& context, bool is_dry_run)
    : choices_(choices),
      context_(context),
      settings_(users_settings(context.environment)),
      script_(script_for(context.environment)),
      stored_(HookOptions::load(script_)) {
    if (settings_.empty() || script_.empty()) {
        throw Error("HOME is not set, so Claude Code's settings can't be found", "set it");
    }
    if (choices.undo && !choices.only.empty() && !is_our_hook(prefix_in(settings_))) {
        throw Error("the hook is not on, so it supervises no server", ExitStatus::usage);
    }
    const bool turns_on = !choices.undo || !choices.only.empty();
    if (turns_on) {
        refuse_other_prefix();
        options_ = stored_.value_or(HookOptions{});
        options_->change(choices);
    }
    plan_settings(turns_on);
    if (!is_dry_run && before_) {
        Rewrite::remove_draft_of(settings_);
        if (after_ != before_) {
            rewrite_.emplace(settings_, *before_);
        }
    }
}

/// Prefixes don't chain, so one of the two would silently be lost.
void HookChange::refuse_other_prefix() const {
    const auto refuse = [](std::string_view prefix, const std::string& where) {
        if (!prefix.empty() && !is_our_hook(prefix)) {
            throw Error(fmt::format("{} is set in {}, and Claude Code runs only one prefix",
                                    prefix_variable, where),
                        "take that out, or adopt its files instead");
        }
    };
    for (const auto& file :
         config::claude_settings_files(context_.workspace, context_.environment, io::real_disk())) {
        refuse(prefix_in(file), file);
    }
    refuse(variable(context_.environment, prefix_variable), "your environment");
    if (contains(script_, " -")) {
        throw Error(fmt::format("Claude Code would take a part of {} for an option", script_),
                    "set XDG_DATA_HOME to a folder without ' -' in its path");
    }
}

void HookChange::plan_settings(bool turns_on) {
    const Disk& disk = io::real_disk();
    const bool exists = static_cast<bool>(io::link_status_of(settings_));
    const auto source =
        exists ? config::read_config(settings_, disk) : document::Source(std::string(no_settings));
    before_ = after_ = exists ? std::optional(source.bytes()) : std::nullopt;
    std::vector<document::Problem> repeats;
    const auto settings = document::parse(settings_, source.text(), repeats);
    const Field root(settings);
    const auto env = root["env"];
    if (turns_on == is_our_hook(env[prefix_variable].raw_text())) {
        return;
    }
    if (!root.is(Node::Kind::table) || (env.span().size() > 0 && !env.is(Node::Kind::table))) {
        throw document::Fault((env ? env : root).problem("it is no object", "correct the file"));
    }
    Editor editor(root);
    const auto value = spell({script_}).front();
    const auto was_made = [&](const char* part) {
        return stored_ && includes(stored_->made, part);
    };
    if (!turns_on) {
        const bool goes_whole = env.children().size() == 1 && (was_made("env") || !stored_);
        editor.remove_member(goes_whole ? root : env, goes_whole ? "env" : prefix_variable);
    } else if (env[prefix_variable].span().size() > 0) {
        editor.replace(env[prefix_variable], value);
    } else if (env) {
        editor.add_member(env, prefix_variable, value);
    } else {
        editor.add_member(root, "env", fmt::format(R"({{"{}": {}}})", prefix_variable, value));
    }
    const auto edited = source.with(editor.splices());
    const auto result = document::parse_or_empty(settings_, edited.text());
    if (!Field(result) ||
        Field(result)["env"][prefix_variable].raw_text() != (turns_on ? script_ : "")) {
        throw Error(
            settings_ + " is unchanged, since it would not read as it should after the edit",
            fmt::format("edit its {} by hand", prefix_variable));
    }
    diff_ = masked_diff(root, Field(result), editor.splices());
    const bool is_spent = was_made("file") && Field(result).children().empty();
    after_ = is_spent ? std::nullopt : std::optional(edited.bytes());
    if (options_) {
        options_->made.clear();
        for (const auto& [part, is_made] :
             {std::pair{"folder", !io::status_of(std::string(path::parent(settings_)))},
              {"file", !exists},
              {"env", !env}}) {
            if (is_made) {
                options_->made.emplace_back(part);
            }
        }
    }
}

std::string HookChange::diff() const {
    return diff_.empty() ? "" : diff_text(settings_, diff_, context_.environment);
}

std::string HookChange::summary() const {
    if (!options_) {
        return changes()
                   ? fmt::format("This takes Claude Code's hook out of {}.\n", printable(settings_))
                   : "Claude Code's hook is off.\n";
    }
    auto text = printable(fmt::format("Claude Code {} every stdio server through mcpvisor, with{}.",
                                      changes() ? "will launch" : "already launches",
                                      spell_options(options_->options)));
    for (const auto& [name, own] : options_->servers) {
        text += '\n' + printable(own ? fmt::format("  {} has{}.", name, spell_options(*own))
                                     : fmt::format("  {} is left alone.", name));
    }
    if (after_ != before_) {
        text += fmt::format(
            "\nIts Bash calls and hooks pass through {} too, which runs them unchanged.",
            printable(script_));
    }
    return text + '\n';
}

void HookChange::commit(const Prompt& prompt) const {
    if (options_) {
        write_script(prompt);
    }
    if (after_ != before_) {
        write_settings();
        prompt.print(fmt::format("{} {}.\n", after_ ? "Changed" : "Removed", printable(settings_)));
    }
    if (!options_) {
        remove_script(prompt);
    }
}

void HookChange::write_script(const Prompt& prompt) const {
    const auto& environment = context_.environment;
    const OwnProgram own(settings_, context_);
    if (own.is_to_install) {
        prompt.print(install_copy(environment));
    }
    const auto record = HookOptions::file_of(script_);
    require_written(io::make_folders(std::string(path::parent(script_))), script_);
    require_written(io::replace_private_file(record, options_.value().serialize()), record);
    io::Draft draft(script_);
    draft.write(hook_script(own.path, io::real_disk().is_executable(bash_file)));
    draft.sync();
    require_written(draft.finish_as_program(), script_);
    // One that can't run would break every command of Claude Code's.
    const auto trial = platform::run_and_capture(
        {.program = draft.path(), .argv = {script_, "echo ok"}, .cwd = {}, .environment = {}},
        {.deadline = std::chrono::steady_clock::now() + 10s});
    if (trial.output != "ok\n") {
        throw Error(fmt::format("a script in {} can't be run", path::parent(script_)),
                    "set XDG_DATA_HOME to a folder of yours in which programs may run");
    }
    require_written(draft.commit(), script_);
}

void HookChange::write_settings() const {
    const std::string folder(path::parent(settings_));
    if (!rewrite_) {
        require_written(io::make_folders(folder), settings_);
        io::Draft draft(settings_);
        draft.write(after_.value());
        require_written(draft.commit_unless_present(), settings_);
    } else if (after_) {
        Backups(io::state_folder(context_.environment), settings_).add(before_.value());
        rewrite_->commit(*after_);
    } else {
        rewrite_->remove();
        if (includes(stored_.value().made, "folder")) {
            io::remove_folder(folder);
        }
    }
}

void HookChange::remove_script(const Prompt& prompt) const {
    io::remove_file(HookOptions::file_of(script_));
    if (!io::status_of(script_)) {
        return;
    }
    if (const auto users = users_of(script_, context_.environment); !users.empty()) {
        prompt.print(printable(fmt::format(
                         "Kept {}, which {} may still run: without it, Claude Code's commands fail "
                         "and its hooks block nothing. It needs no mcpvisor. Delete it once Claude "
                         "Code has exited.",
                         script_, list_some(users, 2))) +
                     '\n');
        return;
    }
    io::remove_file(script_);
    io::remove_folder(std::string(path::parent(script_)));
}

}  // namespace mcpvisor::adopt
