#include "mcpvisor/adopt/adopt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"

// adopt and install: putting mcpvisor where clients will run it.
namespace mcpvisor::cli {
namespace {

[[noreturn]] void refuse(const std::string& text) {
    throw Error(text, "see mcpvisor adopt --help", ExitStatus::usage);
}

void check_adopt_mode(const Arguments& arguments) {
    const bool is_for_all = arguments.has("--all");
    const bool only_lists = arguments.operands.empty() && !is_for_all;
    for (const auto& [flag, values] : arguments.options) {
        if (only_lists && flag != json_option.flag && flag != "--dry-run") {
            refuse(fmt::format("{} goes with a FILE or --all", flag));
        }
    }
    if (wants_json(arguments) && !only_lists &&
        (is_for_all || !(arguments.has("--yes") || arguments.has("--dry-run")))) {
        refuse("--json goes with one FILE, and --yes or --dry-run");
    }
    if (arguments.has("--reveal") && !wants_json(arguments)) {
        refuse("--reveal goes with --json");
    }
}

void check_adopt_options(const Arguments& arguments) {
    const bool names_dev = arguments.has("--dev") || arguments.has("--no-dev");
    if (arguments.has("--all") &&
        (!arguments.operands.empty() || arguments.has("--only") || arguments.has("--share") ||
         arguments.has("--unshare") || names_dev)) {
        refuse("--all goes with no FILE, and no server's name");
    }
    const bool is_lazy = arguments.has("--lazy");
    if (is_lazy && arguments.has("--no-lazy")) {
        refuse("--lazy and --no-lazy contradict each other");
    }
    if (arguments.has("--undo") &&
        (is_lazy || arguments.has("--no-lazy") || arguments.has("--idle-stop") || names_dev)) {
        refuse("--undo takes the whole prefix away, so it goes with none of its options");
    }
    if (arguments.has("--undo") && (arguments.has("--share") || arguments.has("--unshare"))) {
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

adopt::PrefixOptions read_prefix_options(const Arguments& arguments) {
    adopt::PrefixOptions options{.idle_stop = arguments.last("--idle-stop")};
    if (arguments.has("--lazy") || arguments.has("--no-lazy")) {
        options.lazy = arguments.has("--lazy");
    }
    if (options.idle_stop) {
        config::Settings trial;
        const auto key = std::ranges::find(config::keys(), "--idle-stop", &config::Key::flag);
        reading(key->flag, [&] { key->apply(trial, *options.idle_stop); });
    }
    return options;
}

ExitStatus adopt(const Arguments& arguments) {
    check_adopt_mode(arguments);
    check_adopt_options(arguments);
    const config::Context context{io::working_folder(), io::own_environment()};
    const adopt::Choices choices{.only = arguments.all("--only"),
                                 .share = arguments.all("--share"),
                                 .unshare = arguments.all("--unshare"),
                                 .dev = arguments.all("--dev"),
                                 .no_dev = arguments.all("--no-dev"),
                                 .options = read_prefix_options(arguments),
                                 .undo = arguments.has("--undo")};
    const bool is_json = wants_json(arguments);
    const auto say_nothing = [](std::string_view) {};
    const adopt::Prompt prompt{.print = is_json ? +say_nothing : print,
                               .warn = complain,
                               .is_dry_run = arguments.has("--dry-run"),
                               .asks = !arguments.has("--yes"),
                               .report = is_json ? print_json : nullptr,
                               .reveals = arguments.has("--reveal")};
    if (arguments.has("--all")) {
        return adopt::adopt_all(choices, context, prompt);
    }
    if (arguments.operands.empty()) {
        (is_json ? print_json : print)(adopt::list_client_configs(context, is_json));
        return ExitStatus::done;
    }
    const auto file = path::resolve(context.workspace, arguments.operands.front());
    return adopt::adopt_file(file, choices, context, prompt);
}

}  // namespace

Command adopt_command() {
    return {
        .name = "adopt",
        .summary = "Put mcpvisor in front of the servers in a client's config",
        .usages = {"[OPTIONS] FILE", "[OPTIONS] --all", "[--json]"},
        .options = {{"--all", "", "Every config that is found, but those that git tracks"},
                    {"--lazy", "", "Start each server only when it is first called"},
                    {"--no-lazy", "", "Start each at launch again"},
                    {"--idle-stop", "TIME", "Stop each when it has been quiet this long; or off"},
                    {"--only", "NAME", "Change this server, not all; repeatable"},
                    {"--share", "NAME", "Let clients share this server's process; repeatable"},
                    {"--unshare", "NAME", "Give each client its own again; repeatable"},
                    {"--dev", "NAME",
                     "Show an agent this server's new tools and errors; repeatable"},
                    {"--no-dev", "NAME", "Stop doing so; repeatable"},
                    {"--undo", "", "Take mcpvisor out again, keeping other edits"},
                    {"--yes", "", "Don't ask first", 'y'},
                    {"--dry-run", "", "Show the change, and don't make it", 'n'},
                    json_option,
                    {"--reveal", "", "Put the file's new text in that, secrets and all"}},
        .examples = {{"List the clients' configs", "mcpvisor adopt"},
                     {"Supervise every server, and start none until it is called",
                      "mcpvisor adopt --all --lazy"},
                     {"Supervise all of one's servers", "mcpvisor adopt ~/.cursor/mcp.json"},
                     {"Put it back as it was", "mcpvisor adopt --undo ~/.cursor/mcp.json"}},
        .operands = {0, 1},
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

}  // namespace mcpvisor::cli
