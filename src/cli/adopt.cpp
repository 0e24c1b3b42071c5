#include "mcpvisor/adopt/adopt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

// adopt, install and uninstall: putting mcpvisor where clients will run it, and taking it away.
namespace mcpvisor::cli {
namespace {

[[noreturn]] void refuse(const std::string& text) {
    throw Error(text, "see mcpvisor adopt --help", ExitStatus::usage);
}

constexpr Option yes_option{"--yes", "", "Don't ask first", 'y'};
constexpr Option dry_run_option{"--dry-run", "", "Show the change, and don't make it", 'n'};

adopt::Prompt prompt_for(const Arguments& arguments) {
    return {.print = print,
            .warn = complain,
            .is_dry_run = arguments.has(dry_run_option.flag),
            .asks = !arguments.has(yes_option.flag)};
}

/// Those that a prefix may have. Its name is the entry's.
Options prefix_options() {
    auto options = config::server_options();
    std::erase_if(options, [](const Option& option) { return option.flag == "--name"; });
    return options;
}

/// What is to be changed: a file, a server in it, or a server wherever it is.
struct Subject {
    std::optional<std::string> server{};
    std::optional<std::string> file{};
};

Subject read_subject(const Arguments& arguments, const adopt::Choices& choices) {
    const auto& operands = arguments.operands;
    if (operands.size() == 2) {
        return {operands[0], operands[1]};
    }
    if (operands.empty()) {
        return {};
    }
    const auto& word = operands.front();
    // A server's folder or program may well lie here, under its name.
    const bool has_options = !choices.options.given.empty() || !choices.options.removed.empty();
    const bool is_file = io::status_of(word).kind == Disk::Kind::file &&
                         !(has_options && io::real_disk().is_executable(word));
    const bool may_be_name = !is_file && !path::has_folder(word) && !word.starts_with('.') &&
                             !command::WordList{".json .jsonc .toml"}.has(path::extension(word)) &&
                             std::ranges::all_of(choices.names(), &Strings::empty);
    return may_be_name ? Subject{.server = word} : Subject{.file = word};
}

void check_adopt_mode(const Arguments& arguments, const Subject& subject) {
    const bool has_no_operand = arguments.has("--all") || arguments.has("--hook");
    const bool only_lists = arguments.operands.empty() && !has_no_operand;
    for (const auto& [flag, values] : arguments.options) {
        if (only_lists && flag != json_option.flag && flag != "--dry-run") {
            refuse(fmt::format("{} goes with a NAME, a FILE or --all", flag));
        }
    }
    if (only_lists && arguments.command) {
        refuse("say before the -- which server or file is to have those options");
    }
    if (wants_json(arguments) && !only_lists &&
        (!subject.file || !(arguments.has("--yes") || arguments.has("--dry-run")))) {
        refuse("--json goes with one FILE, and --yes or --dry-run");
    }
    if (arguments.has("--reveal") && !wants_json(arguments)) {
        refuse("--reveal goes with --json");
    }
    if (const auto client = arguments.last("--hook"); client && client != "claude-code") {
        refuse(fmt::format("there is no hook for '{}', only for claude-code", *client));
    }
}

void check_adopt_choices(const Arguments& arguments, const adopt::Choices& choices) {
    const bool names_dev = !choices.dev.empty() || !choices.no_dev.empty();
    const bool shares = !choices.share.empty() || !choices.unshare.empty();
    if (arguments.has("--all") &&
        (!arguments.operands.empty() || !choices.only.empty() || shares || names_dev)) {
        refuse("--all goes with no FILE, and no server's name");
    }
    if (arguments.has("--hook") &&
        (arguments.has("--all") || arguments.operands.size() > 1 || shares || names_dev)) {
        refuse("--hook goes with no FILE, --all, --share or --dev");
    }
    if (arguments.has("--lazy") && arguments.has("--no-lazy")) {
        refuse("--lazy and --no-lazy contradict each other");
    }
    if (choices.undo &&
        (!choices.options.given.empty() || !choices.options.removed.empty() || names_dev)) {
        refuse("--undo takes the whole prefix away, so it goes with none of its options");
    }
    if (choices.undo && shares) {
        refuse("--undo goes with neither --share nor --unshare");
    }
    for (const auto& [on, off] : {std::pair{"--share", "--unshare"}, {"--dev", "--no-dev"}}) {
        for (const auto& name : arguments.all(on)) {
            if (includes(arguments.all(off), name)) {
                refuse(fmt::format("{} and {} both name {}", on, off, name));
            }
        }
    }
}

void take_option(adopt::OptionChanges& changes, const Arguments::Use& use) {
    if (const auto key = std::ranges::find(config::keys(), use.flag, &config::Key::flag);
        key != config::keys().end() && key->arity != config::Key::Arity::none) {
        config::Settings trial;
        reading(use.flag, [&] { key->apply(trial, use.value); });
    }
    if (use.flag == "--idle-stop" && use.value == "off") {
        changes.removed.emplace_back(use.flag);
    } else {
        changes.given.emplace_back(use.flag, use.value);
    }
}

adopt::OptionChanges read_option_changes(const Arguments& arguments) {
    const auto options = prefix_options();
    adopt::OptionChanges changes;
    for (const auto& name : arguments.all("--unset")) {
        const auto flag = name.starts_with("--") ? name : "--" + name;
        if (find_option(options, flag) == nullptr) {
            refuse(fmt::format("--unset: a server has no option {}", flag));
        }
        changes.removed.push_back(flag);
    }
    if (arguments.has("--no-lazy")) {
        changes.turn("--lazy", false);
    }
    for (const auto& use : arguments.uses) {
        // Before the --, these two take a server's name.
        if (find_option(options, use.flag) != nullptr && use.flag != "--share" &&
            use.flag != "--dev") {
            take_option(changes, use);
        }
    }
    const auto behind =
        config::read_arguments({"run", options}, arguments.command.value_or(Strings{}));
    if (behind.misuse || behind.wants_help || behind.dashes) {
        throw Error(behind.misuse ? behind.misuse->cause : "only server options may follow the --",
                    "mcpvisor run --help lists them", ExitStatus::usage);
    }
    for (const auto& use : behind.uses) {
        take_option(changes, use);
    }
    if (changes.gives("--watch") && changes.gives("--no-watch")) {
        refuse("--watch and --no-watch contradict each other");
    }
    return changes;
}

ExitStatus adopt(const Arguments& arguments) {
    const config::Context context{io::working_folder(),
                                  adopt::with_lasting_path(io::own_environment())};
    adopt::Choices choices{.only = arguments.all("--only"),
                           .share = arguments.all("--share"),
                           .unshare = arguments.all("--unshare"),
                           .dev = arguments.all("--dev"),
                           .no_dev = arguments.all("--no-dev"),
                           .options = read_option_changes(arguments),
                           .undo = arguments.has("--undo")};
    const auto subject = read_subject(arguments, choices);
    check_adopt_mode(arguments, subject);
    check_adopt_choices(arguments, choices);
    // Options are for the servers that are named, if any is.
    if (subject.server) {
        choices.only.push_back(*subject.server);
    } else if (arguments.command && choices.only.empty()) {
        choices.only = choices.share;
        choices.only.insert(choices.only.end(), choices.dev.begin(), choices.dev.end());
    }
    const bool is_json = wants_json(arguments);
    auto prompt = prompt_for(arguments);
    if (is_json) {
        prompt.print = [](std::string_view) {};
        prompt.report = print_json;
        prompt.reveals = arguments.has("--reveal");
    }
    if (arguments.has("--hook")) {
        if (subject.file) {
            refuse("--hook goes with no FILE");
        }
        return adopt::adopt_by_hook(choices, context, prompt);
    }
    if (subject.file) {
        return adopt::adopt_file(path::resolve(context.workspace, *subject.file), choices, context,
                                 prompt);
    }
    if (subject.server || arguments.has("--all")) {
        return adopt::adopt_all(choices, context, prompt);
    }
    (is_json ? print_json : print)(adopt::list_client_configs(context, is_json));
    return ExitStatus::done;
}

}  // namespace

Command adopt_command() {
    return {
        .name = "adopt",
        .summary = "Put mcpvisor in front of the servers in a client's config",
        .usages = {"[OPTIONS] FILE [-- SERVER-OPTION...]",
                   "[OPTIONS] NAME [FILE] [-- SERVER-OPTION...]",
                   "[OPTIONS] --all [-- SERVER-OPTION...]",
                   "[OPTIONS] --hook claude-code [-- SERVER-OPTION...]", "[--json]"},
        .options = {{"--all", "", "Every config that is found, but those that git tracks"},
                    {"--hook", "claude-code",
                     "Every server of that client, plugins' too, by a shell prefix"},
                    {"--lazy", "", "Start each server only when it is first called"},
                    {"--no-lazy", "", "Start each at launch again"},
                    {"--idle-stop", "TIME", "Stop each when it has been quiet this long; or off"},
                    {"--unset", "OPTION", "Take this server option out; repeatable"},
                    {"--only", "NAME", "Change this server, not all; repeatable"},
                    {"--share", "NAME", "Let clients share this server's process; repeatable"},
                    {"--unshare", "NAME", "Give each client its own again; repeatable"},
                    {"--dev", "NAME",
                     "Show an agent this server's new tools and errors; repeatable"},
                    {"--no-dev", "NAME", "Stop doing so; repeatable"},
                    {"--undo", "", "Take mcpvisor out again, keeping other edits"},
                    yes_option,
                    dry_run_option,
                    json_option,
                    {"--reveal", "", "Put the file's new text in that, secrets and all"}},
        .examples = {{"List the clients' configs", "mcpvisor adopt"},
                     {"Supervise every server, and start none until it is called",
                      "mcpvisor adopt --all --lazy"},
                     {"Supervise all of one's servers", "mcpvisor adopt ~/.cursor/mcp.json"},
                     {"Reach Claude Code's plugins, tracked files and later servers too",
                      "mcpvisor adopt --hook claude-code --lazy"},
                     {"Give one server any option of run",
                      "mcpvisor adopt notes -- --call-timeout 2m"},
                     {"Put it back as it was", "mcpvisor adopt --undo ~/.cursor/mcp.json"}},
        .operands = {0, 2},
        .passed_on = prefix_options(),
        .run = adopt};
}

Command install_command() {
    return {.name = "install",
            .summary = "Copy this binary to a path that lasts, and print that",
            .usages = {""},
            .options = {},
            .examples = {{"After an update of the package that brought it", "mcpvisor install"}},
            .run = [](const Arguments& /*arguments*/) {
                print(adopt::install(io::own_environment()) + "\n");
                return ExitStatus::done;
            }};
}

Command uninstall_command() {
    return {.name = "uninstall",
            .summary = "Undo every adopt, stop the daemon, and remove all that mcpvisor stored",
            .usages = {"[OPTIONS]"},
            .options = {yes_option, dry_run_option},
            .examples = {{"Before you remove the program", "mcpvisor uninstall"}},
            .run = [](const Arguments& arguments) {
                return adopt::uninstall({io::working_folder(), io::own_environment()},
                                        prompt_for(arguments));
            }};
}

}  // namespace mcpvisor::cli
