#include "program.hpp"

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::adopt {
namespace {

bool is_chosen_by_hand(const std::string& program) {
    return program != config::our_name &&
           (!program.starts_with('/') || program.find_first_of("${") != std::string::npos);
}

}  // namespace

std::string program_for(const Launch& launch, const AdoptionRequest& request, bool is_projects,
                        const Disk& disk) {
    const auto& definition = launch.entry.definition;
    const bool has_own_path = definition.env.contains("PATH") &&
                              !contains(definition.env.at("PATH"), "${") &&
                              !launch.dialect.has(config::Trait::appends_path);
    const bool is_on_path =
        find_program(disk, config::our_name, definition.cwd, definition.environment()).has_value();
    const bool is_plain =
        is_projects && request.is_tracked
            ? is_on_path || !has_own_path
            : is_on_path && (launch.is_synced() || (is_projects && !request.is_copy));
    const auto is_outdated = [&](const std::string& program) {
        if (program == config::our_name || is_chosen_by_hand(program)) {
            return program == config::our_name && !is_plain;
        }
        return is_projects ? disk.kind(program) == Disk::Kind::missing
                           : disk.real_path(program) != disk.real_path(request.program);
    };
    if (launch.prefix > 0 && !is_outdated(launch.written.words.front())) {
        return launch.written.words.front();
    }
    if (!is_plain && path::name(request.program) != config::our_name) {
        throw Error(request.program +
                    " would not be known for mcpvisor in a config; rename it, or put a link named "
                    "mcpvisor on PATH");
    }
    return is_plain ? config::our_name : request.program;
}

bool may_replace(const std::string& program, const AdoptionRequest& request, bool is_projects) {
    return !(is_projects && request.is_tracked) && !is_chosen_by_hand(program) &&
           program != request.program && path::name(request.program) == config::our_name;
}

bool is_projects_file(const AdoptionRequest& request, const config::Context& context,
                      const Disk& disk) {
    return config::project_folder(request.file, context.environment, disk) ||
           (request.is_tracked && !config::is_users_file(request.file, context.environment, disk));
}

}  // namespace mcpvisor::adopt
