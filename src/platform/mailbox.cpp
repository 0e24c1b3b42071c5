#include "mailbox.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/platform/keeper.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

using command::HandOver;

/// A JSON object: event and shell from the supervisor; keeper and file from the keeper. Where a
/// binary is run by its path, these and the shell may be of two releases, so the form must stay.
constexpr const char* plan_variable = "MCPVISOR_HAND_OVER";

/// Without the JSON library, whose pages would be in every npx server's keeper.
std::string with_field(std::string_view plan, std::string_view name, std::string_view text) {
    return json::with(plan, {name}, json::quote(text));
}

std::string field_of(std::string_view plan, std::string_view name) {
    return json::text_of(json::member(plan, name));
}

/// Only the npm that the keeper launched may hand over, and only its last command. What the keeper
/// starts is confined as the keeper is, so that must be the same as here.
bool may_hand_over(std::string_view plan, const Environment& environment) {
    const auto parent = inspect_process(getppid());
    return parent && field_of(plan, "keeper") == std::to_string(parent->parent) &&
           field_of(plan, "event") == variable(environment, "npm_lifecycle_event") &&
           confinement_of(getpid()) == confinement_of(parent->parent) &&
           getpriority(PRIO_PROCESS, 0) ==
               getpriority(PRIO_PROCESS, static_cast<id_t>(parent->parent));
}

/// The soft and the hard one of each. Node raises that on open files, for its children too.
std::string own_limits() {
    std::string text;
    for (int resource = 0; resource < RLIM_NLIMITS; ++resource) {
        rlimit limit{};
        getrlimit(resource, &limit);
        text += fmt::format("{} {} ", limit.rlim_cur, limit.rlim_max);
    }
    return text;
}

void take_on_limits(std::string_view text) {
    const auto words = split(text, " ");
    const auto number = [&](int at) { return parse_integer<rlim_t>(words[at]).value_or(0); };
    for (int at = 0; at + 1 < std::ssize(words); at += 2) {
        const rlimit limit{number(at), number(at + 1)};
        setrlimit(at / 2, &limit);
    }
}

/// The folder, the limits, the shell, its line and the variables, each ended by a NUL.
bool post(const std::string& mailbox, const std::string& shell, const std::string& line) {
    std::string text;
    for (const auto& field : {io::working_folder(), own_limits(), shell, line}) {
        text.append(field) += '\0';
    }
    for (const auto& [name, value] : io::own_environment()) {
        text.append(name).append("=").append(value) += '\0';
    }
    const io::Fd file(open(mailbox.c_str(), O_WRONLY | O_CLOEXEC));
    return file && !io::write_all(file.get(), text);
}

}  // namespace

void Mailbox::announce(const std::optional<HandOver>& plan, Environment& environment) {
    environment.erase(plan_variable);
    if (plan) {
        environment[plan_variable] =
            with_field(with_field("{}", "event", plan->event), "shell", plan->shell);
    }
}

Mailbox::Mailbox(Command& command, const std::string& place) {
    auto& environment = command.environment;
    auto plan = environment.extract(plan_variable);
    if (plan) {
        file_ = back_end::share_file(place);
    }
    // A sandbox may hide us even from our own children.
    if (!is_open() || access(file_.our_program.c_str(), X_OK) != 0) {
        file_ = {};
        return;
    }
    environment[plan_variable] = with_field(
        json::with(plan.mapped(), {"keeper"}, std::to_string(getpid())), "file", file_.path);
    environment[HandOver::shell_variable] = file_.our_program;
}

std::optional<Command> Mailbox::collect() {
    const auto file = std::exchange(file_, {});
    const auto text = io::read_file(file.path, 64 * mib).value_or("");
    std::ignore = ftruncate(file.fd.get(), 0);
    const auto fields = split(text, {"\0", 1});
    if (fields.size() < 4) {
        return std::nullopt;
    }
    take_on_limits(fields[1]);
    const std::string folder(fields[0]);
    const std::string shell(fields[2]);
    auto environment = parse_environment({fields.begin() + 4, fields.end()});
    return Command{find_program(io::real_disk(), shell, folder, environment).value_or(shell),
                   {shell, "-c", std::string(fields[3])},
                   folder,
                   std::move(environment)};
}

void keeper::serve_as_script_shell(std::span<char*> argv) {
    const char* const found = std::getenv(plan_variable);
    const char* const ours = std::getenv(HandOver::shell_variable);
    if (found == nullptr || ours == nullptr || argv.empty() || std::string_view(argv[0]) != ours) {
        return;
    }
    const std::string plan = found;
    unsetenv(plan_variable);
    const bool is_plain = field_of(plan, "shell").empty();
    // npm passes its setting on so, even one from a file.
    is_plain ? unsetenv(HandOver::shell_variable)
             : setenv(HandOver::shell_variable, field_of(plan, "shell").c_str(), 1);
    auto shell = is_plain ? "sh" : field_of(plan, "shell");
    const auto environment = io::own_environment();
    const auto line = command::script_in({argv.begin() + 1, argv.end()},
                                         variable(environment, "npm_lifecycle_script"));
    if (line && may_hand_over(plan, environment) &&
        post(field_of(plan, "file"), shell, is_plain ? command::with_exec(*line) : *line)) {
        _exit(0);
    }
    argv[0] = shell.data();
    execvp(argv[0], argv.data());
    throw Error(
        fmt::format("can't run npm's script-shell, {}: {}", shell, io::last_error().message()),
        ExitStatus::not_found);
}

}  // namespace mcpvisor::platform
