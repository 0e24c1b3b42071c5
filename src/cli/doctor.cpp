#include "mcpvisor/doctor/doctor.hpp"

#include "command.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"

// check and doctor: what is wrong with the configs, the servers and the machine.
namespace mcpvisor::cli {
namespace {

ExitStatus check(const Arguments& arguments) {
    const auto config = config::load(
        paths_of(arguments), {io::working_folder(), io::own_environment()}, io::real_disk());
    const bool reveals = arguments.has("--reveal");
    wants_json(arguments) ? print_json(config::report_json(config, reveals))
                          : print(config::report_text(config, reveals));
    return config.problems().empty() ? ExitStatus::done : ExitStatus::usage;
}

doctor::Verdict verdict_for(const Arguments& arguments) {
    const auto environment = io::own_environment();
    const doctor::Request request{
        .files = paths_of(arguments),
        .probes = arguments.has("--probe"),
        .era = era_of(arguments),
        .fixes = arguments.has("--fix"),
        .is_in_colour = io::wants_colour(io::standard_output, environment),
        .notify = complain};
    auto definition = read_one_off(arguments);
    if (!request.probes && (definition || request.era != mcp::Era::unknown)) {
        throw Error("a command and --era go with --probe", "add that", ExitStatus::usage);
    }
    if (arguments.has("--self-test")) {
        if (request.probes || request.fixes || !request.files.empty()) {
            throw Error("--self-test looks at no server of yours",
                        "run it apart from -c, --probe and --fix", ExitStatus::usage);
        }
        return doctor::test_self(io::working_folder());
    }
    if (definition && request.fixes) {
        throw Error("with a command, doctor looks at nothing that --fix could fix",
                    "run them apart", ExitStatus::usage);
    }
    return definition ? doctor::examine_command(std::move(*definition), request)
                      : doctor::examine(request, {io::working_folder(), environment});
}

ExitStatus examine(const Arguments& arguments) {
    const auto verdict = verdict_for(arguments);
    wants_json(arguments) ? print_json(verdict.json) : print(verdict.text);
    return verdict.has_passed ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Validate config files, and show the servers that they define",
            .usages = {"[OPTIONS]"},
            .options = {config_option,
                        json_option,
                        {"--reveal", "", "Show secrets instead of masking them"}},
            .examples = {{"Any client's file will do", "mcpvisor check -c .vscode/mcp.json"}},
            .run = check};
}

Command doctor_command() {
    return {
        .name = "doctor",
        .summary = "Find what is wrong with your servers and this machine, and say the fix",
        .usages = {"[OPTIONS]", "--probe [OPTIONS] -- COMMAND [ARGUMENT]..."},
        .options =
            Options{config_option,
                    {"--probe", "", "Also start and greet each server of your own or a named file"},
                    era_option,
                    {"--fix", "", "End what a killed mcpvisor left, and remove stale sockets"},
                    {"--self-test", "", "Prove that mcpvisor keeps its promises on this machine"},
                    json_option} +
            one_off_options(),
        .examples = {{"Examine every client's config that can be found", "mcpvisor doctor"},
                     {"Try a project's servers too", "mcpvisor doctor -c .mcp.json --probe"},
                     {"Check only this server, as in a CI job",
                      "mcpvisor doctor --probe -- node dist/index.js"}},
        .may_take_command = true,
        .run = examine};
}

}  // namespace mcpvisor::cli
