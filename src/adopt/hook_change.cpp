#include "hook_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "backups.hpp"
#include "file_change.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::adopt {
namespace {

std::string settings_for(const Environment& environment) {
    return config::locate(config::claude_folder, environment, "settings.json");
}

Environment only_home(const Environment& environment) {
    return {{"HOME", std::string(variable(environment, "HOME"))}};
}

Strings scripts_on_record(const Environment& environment) {
    Strings scripts;
    for (const auto& data :
         {io::data_folder(environment), io::data_folder(only_home(environment))}) {
        for (const auto& file :
             data.empty() ? Strings{} : find_paths(data, "hooks/*.json", io::real_disk())) {
            scripts.push_back(path::join(path::parent(file), path::stem(file)));
        }
    }
    return scripts;
}

/// Each settings file has its own, so that one can be undone without the others.
std::string script_for(const std::string& settings, const Environment& environment) {
    if (auto prefix = prefix_in(settings); is_our_hook(prefix)) {
        return prefix;
    }
    for (auto& script : scripts_on_record(environment)) {
        if (HookRecord::load(script).value_or(HookRecord{}).settings == settings) {
            return std::move(script);
        }
    }
    const bool is_usual = settings == settings_for(only_home(environment));
    return path::join(
        path::resolve(path_of_copy(environment), "../../hooks"),
        std::string(hook_name) + (is_usual ? "" : "-" + to_string(digest_of(settings))));
}

/// Claude Code sets the variable within itself, so only its children show it.
Strings users_of(const std::string& script, const std::string& settings) {
    Strings users;
    for (const auto& [pid, process] : platform::read_process_table()) {
        if (variable(process.environment, prefix_variable) == script ||
            (process.name.starts_with("claude") && settings_for(process.environment) == settings)) {
            users.push_back(fmt::format("{} (pid {})", process.name, pid));
        }
    }
    return users;
}

/// `--undo NAME` only has the hook leave that server alone.
bool turns_on(const Choices& choices) {
    return !choices.undo || !choices.only.empty();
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

std::string HookChange::users_settings(const Environment& environment) {
    auto settings = settings_for(environment);
    if (settings.empty()) {
        throw Error("HOME is not set, so Claude Code's settings can't be found", "set it");
    }
    return settings;
}

Strings HookChange::all_settings(const Environment& environment) {
    Strings all;
    // Even a broken file may name it.
    if (const auto own = settings_for(environment);
        contains(io::read_file(own, 64 * mib).value_or(""), hooks_folder)) {
        all.push_back(own);
    }
    for (const auto& script : scripts_on_record(environment)) {
        if (const auto record = HookRecord::load(script);
            record && !includes(all, record->settings)) {
            all.push_back(record->settings);
        }
    }
    return all;
}

HookChange::HookChange(std::string settings, const Choices& choices, const config::Context& context,
                       bool is_dry_run)
    : context_(context),
      settings_(std::move(settings)),
      script_(script_for(settings_, context.environment)),
      stored_(HookRecord::load(script_)),
      record_(stored_ && stored_->is_on ? *stored_ : HookRecord{.settings = settings_}),
      edit_(settings_, turns_on(choices) ? script_ : "", record_.made, io::real_disk()) {
    if (choices.undo && turns_on(choices) && edit_.changes()) {
        throw Error("the hook is not on, so it supervises no server", ExitStatus::usage);
    }
    if (turns_on(choices)) {
        refuse_other_prefix();
        record_.change(choices);
        record_.program = own_.emplace(settings_, context).path;
        record_.made = edit_.made;
    } else {
        record_.is_on = false;
    }
    if (!is_dry_run && edit_.before) {
        Rewrite::remove_draft_of(settings_);
        if (edit_.changes()) {
            rewrite_.emplace(settings_, *edit_.before);
        }
    }
}

bool HookChange::changes() const {
    if (!own_) {
        return edit_.changes();
    }
    const auto text = hook_script(own_->path);
    return edit_.changes() || record_ != stored_ || own_->is_to_install ||
           !io::real_disk().is_executable(script_) ||
           io::read_file(script_, text.size() + 1) != text;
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

std::string HookChange::diff() const {
    return edit_.diff.empty() ? "" : diff_text(settings_, edit_.diff, context_.environment);
}

std::string HookChange::summary() const {
    if (!record_.is_on) {
        return changes()
                   ? fmt::format("This takes Claude Code's hook out of {}.\n", printable(settings_))
                   : "Claude Code's hook is off.\n";
    }
    auto text = printable(fmt::format("Claude Code {} every stdio server through mcpvisor, with{}.",
                                      changes() ? "will launch" : "already launches",
                                      spell_options(record_.options)));
    for (const auto& [name, own] : record_.servers) {
        text += '\n' + printable(own ? fmt::format("  {} has{}.", name, spell_options(*own))
                                     : fmt::format("  {} is left alone.", name));
    }
    if (edit_.changes()) {
        text += fmt::format(
            "\nIts Bash calls and hooks pass through {} too, which runs them unchanged.",
            printable(script_));
    }
    return text + '\n';
}

void HookChange::commit(const Prompt& prompt) const {
    if (record_.is_on) {
        write_script(prompt);
    }
    if (edit_.changes()) {
        write_settings();
        prompt.print(
            fmt::format("{} {}.\n", edit_.after ? "Changed" : "Removed", printable(settings_)));
    }
    if (!record_.is_on) {
        remove_script(prompt);
    }
}

void HookChange::write_record() const {
    const auto file = HookRecord::file_of(script_);
    if (HookRecord::load(script_) != stored_) {
        throw Error(file + " has changed meanwhile, so it is left as it is", "try again");
    }
    require_written(io::make_folders(std::string(path::parent(file))), file);
    require_written(io::replace_private_file(file, record_.serialize()), file);
}

void HookChange::write_script(const Prompt& prompt) const {
    if (own_ && own_->is_to_install) {
        prompt.print(install_copy(context_.environment));
    }
    write_record();
    io::Draft draft(script_);
    draft.write(hook_script(record_.program));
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
        draft.write(edit_.after.value_or(""));
        require_written(draft.commit_unless_present(), settings_);
    } else if (edit_.after) {
        Backups(io::state_folder(context_.environment), settings_).add(edit_.before.value_or(""));
        rewrite_->commit(*edit_.after);
    } else {
        rewrite_->remove();
        if (includes(record_.made, "folder")) {
            io::remove_folder(folder);
        }
    }
}

void HookChange::remove_script(const Prompt& prompt) const {
    if (const auto users = users_of(script_, settings_); io::status_of(script_) && !users.empty()) {
        write_record();
        prompt.print(printable(fmt::format(
                         "Kept {}, which {} may still run: without it, Claude Code's commands fail "
                         "and its hooks block nothing. It needs no mcpvisor. Once Claude Code has "
                         "exited, run this again, or delete that script's folder.",
                         script_, list_some(users, 2))) +
                     '\n');
        return;
    }
    io::remove_file(script_);
    io::remove_file(HookRecord::file_of(script_));
    io::remove_folder(std::string(path::parent(script_)));
}

}  // namespace mcpvisor::adopt
