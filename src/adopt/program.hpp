#pragma once

#include "client_file.hpp"

namespace mcpvisor::adopt {

/// How a prefix names mcpvisor: plainly in a project's or a synced file, as another machine's is
/// elsewhere, and else by its path, as an editor started from a desktop has a bare PATH.
std::string program_for(const Launch& launch, const AdoptionRequest& request, bool is_projects,
                        const Disk& disk);

/// Whether `request.program` may take the place of one that doesn't work. A tracked file gets no
/// local path, and a program that is relative or has variables was chosen by hand.
bool may_replace(const std::string& program, const AdoptionRequest& request, bool is_projects);

/// A file in no place that we know is a project's if git tracks it.
bool is_projects_file(const AdoptionRequest& request, const config::Context& context,
                      const Disk& disk);

}  // namespace mcpvisor::adopt
