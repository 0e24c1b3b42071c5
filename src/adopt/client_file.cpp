#include "client_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "own_program.hpp"

namespace mcpvisor::adopt {
namespace {

void leave(Launch& launch, EntryState state, std::string reason) {
    launch.entry.state = state;
    launch.entry.reason = std::move(reason);
}

/// Those of every prefix in `launch`, at their places among its words. The `expanded` words tell
/// where each prefix ends, but a variable is no option of ours to edit, whatever it stands for.
config::Arguments options_in(const Launch& launch, std::span<const std::string> expanded) {
    config::Arguments all;
    for (std::size_t start = 0; start < launch.prefix;) {
        const auto end = start + config::read_prefix(expanded.subspan(start)).value().length;
        const auto syntax =
            expanded[start + 1] == "run" ? config::run_syntax() : config::connect_syntax();
        const auto written = std::span(launch.written.words).first(end);
        for (auto& use : config::read_arguments(syntax, written, start + 2).uses) {
            all.options[use.flag].push_back(use.value);
            all.uses.push_back(std::move(use));
        }
        start = end;
    }
    return all;
}

/// The prefix is all that mcpvisor is told, so the entry's own settings don't count.
void define(Launch& launch, Strings words, const config::Reader& reader) {
    auto& definition = launch.entry.definition;
    const config::Site site{reader.disk(), definition.cwd, reader.context().environment};
    definition.settings = config::parse_settings(unwrap(words, launch.fields.command, site));
    definition.command = words.front();
    definition.args.assign(words.begin() + 1, words.end());
}

void examine(Launch& launch, const config::FileContext& file) {
    const Allowlists& allowlists = *launch.allowlists;
    config::Reader& reader = file.reader;
    auto& entry = launch.entry;
    const auto& [command, args, args_beside] = launch.fields;
    const auto loaded = read_entry(launch.field, file);
    if (!loaded) {
        leave(launch, EntryState::left, "it is remote, or an extension's");
        return;
    }
    if (config::is_override(launch.field)) {
        leave(launch, EntryState::left, "it only switches on or off a server of another file");
        return;
    }
    if (!command) {
        throw config::lacks_command(launch.field);
    }
    entry.redactor = loaded->redactor;
    launch.elsewhere = loaded->elsewhere;
    launch.as_loaded = loaded->problem ? std::nullopt : std::optional(loaded->definition);
    entry.definition = launch.as_loaded.value_or(
        config::Definition{.name = entry.name, .command = {}, .cwd = reader.context().workspace});
    entry.definition.inherited = reader.context().environment;

    config::Expander expander(file.dialect, file.client.environment(), reader, entry.redactor,
                              true);
    const auto words = read_command(command, args, expander, reader);
    entry.redactor.learn_arguments(words);
    if (args && args != args_beside) {
        throw document::Fault(args.problem("it is not beside the command", "move it there"));
    }
    launch.written = config::written_command(command, args);
    launch.program = words.front();
    const config::Site site{reader.disk(), entry.definition.cwd, reader.context().environment};
    launch.prefix = prefix_length(words, site);
    entry.runs_mcpvisor = runs_mcpvisor(words, site);
    launch.options = options_in(launch, words);
    launch.is_supervised_twice =
        launch.prefix > 0 &&
        runs_mcpvisor(config::read_prefix(words).value().arguments.command.value(), site);
    if (!allowlists.not_allowing(entry.name, launch.written.words).empty()) {
        launch.not_allowed_by = allowlists.not_allowing(entry.name, words);
    }
    const auto denial =
        std::max(allowlists.denying(launch.written.words), allowlists.denying(words));
    if (launch.prefix == 0 && !denial.empty()) {
        leave(launch, EntryState::left, denial + " denies its command, which a prefix would hide");
    } else if (config::is_sandboxed(launch.field)) {
        leave(launch, EntryState::left, "the editor runs it in a sandbox");
    } else if (launch.prefix == 0 && entry.runs_mcpvisor) {
        leave(launch, EntryState::left, "it runs mcpvisor in a way of its own");
    } else {
        define(launch, words, reader);
        if (const auto foreign = config::elsewhere_by_program(entry.definition, reader.disk());
            foreign && (!launch.elsewhere || launch.is_synced())) {
            launch.elsewhere = foreign;
        }
        if (launch.prefix > 0) {
            entry.state = words[1] == "run" ? EntryState::run : EntryState::connect;
        }
    }
}

bool names_copy(const Field& field) {
    return contains(field.raw_text(), end_of_copys_path) ||
           std::ranges::any_of(field.children(), names_copy);
}

/// Leaves alone an entry that a prefix would harm.
void spare(Launch& launch) {
    // What is no command here may well be one there, so this reason comes before a fault.
    if (launch.elsewhere && !launch.is_synced()) {
        leave(launch, EntryState::left,
              fmt::format("{}{}", launch.elsewhere->reason,
                          launch.prefix > 0 ? "; --undo takes its prefix out" : ""));
    } else if (launch.entry.state == EntryState::direct &&
               (launch.elsewhere || launch.field["dev"]["debug"])) {
        leave(launch, EntryState::left,
              fmt::format("{}; {}",
                          launch.elsewhere ? launch.elsewhere->reason
                                           : "the editor could not debug it behind a prefix",
                          how_to_insist));
        launch.needs_naming = true;
    }
}

}  // namespace

Strings Launch::server_words() const {
    return {written.words.begin() + static_cast<std::ptrdiff_t>(prefix), written.words.end()};
}

ClientFile::ClientFile(const std::string& file, const document::Source& source,
                       const config::Context& context, const Disk& disk) {
    const auto& environment = context.environment;
    const config::Context own{
        config::project_folder(file, environment, disk).value_or(context.workspace), environment};
    config::Reader reader(own, disk, notes_);
    document_ = reader.parse(file, source.text());
    const config::Dialect& dialect = config::dialect_of(root());
    add(servers_of(root(), dialect, reader), "", own, disk);
    for (const auto& project : projects_of(root(), dialect)) {
        add(project["mcpServers"], project.name(),
            {path::resolve(path::root(own.workspace), project.name()), environment}, disk);
    }
}

void ClientFile::add(const Field& section, const std::string& project,
                     const config::Context& context, const Disk& disk) {
    const auto entries = config::entries_in(section);
    if (entries.empty()) {
        return;
    }
    config::Config unheard;  // what a variable lacks here, the client may well have
    config::Reader reader(context, disk, unheard);
    const config::FileContext file(root(), reader, true);
    const auto allowlists = std::make_shared<const Allowlists>(root(), context, disk);
    for (const auto& field : entries) {
        Launch launch{{.name = field.name(), .project = project},
                      file.dialect,
                      field,
                      config::LaunchFields(field)};
        launch.allowlists = allowlists;
        launch.entry.names_copy = names_copy(field);
        try {
            examine(launch, file);
        } catch (const document::Fault& fault) {
            const auto& problem = fault.problem();
            leave(launch, EntryState::faulty,
                  fmt::format("line {}: {}", problem.line, problem.text()));
        } catch (const Error& error) {
            leave(launch, EntryState::faulty, error.what());
        }
        spare(launch);
        launch.entry.reason = launch.entry.redactor.redact(launch.entry.reason);
        launches_.push_back(std::move(launch));
    }
}

const Launch* ClientFile::counterpart(const Launch& other) const {
    const auto found = std::ranges::find_if(launches_, [&](const Launch& launch) {
        return launch.entry.name == other.entry.name && launch.entry.project == other.entry.project;
    });
    return found == launches_.end() ? nullptr : &*found;
}

std::string_view name_of(EntryState state) {
    constexpr std::array names{"direct", "run", "connect", "left", "faulty"};
    return names.at(static_cast<std::size_t>(state));
}

std::string ClientEntry::title() const {
    return project.empty() ? name : fmt::format("{} (in {})", name, project);
}

}  // namespace mcpvisor::adopt
