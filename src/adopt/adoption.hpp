#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client_file.hpp"
#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/app/program_trials.hpp"

// Working out what becomes of a client's file. Nothing here writes one.
namespace mcpvisor::adopt {

/// The user's choices for one file, and what has been found out about it.
struct AdoptionRequest : Choices {
    std::string file{};
    std::string program{};  ///< the absolute path of mcpvisor
    /// `program` is a copy of this binary, and the name on PATH may be a package manager's shim.
    bool is_copy = false;
    bool is_tracked = false;    ///< by git
    bool is_on_record = false;  ///< as adopted
    /// Where the last `Adoption`'s `unadopted` and `after` are kept. They need not exist.
    std::string unadopted{};
    std::string left{};
    /// Asked of each prefix before it is written.
    std::function<std::optional<app::ProgramFault>(const app::Invocation&)> fault_of{};
};

struct Adoption {
    std::string before;  ///< the file's bytes
    std::string after{};
    std::string unadopted;                       ///< without this or any earlier edit of ours
    Strings diff{};                              ///< unified, fit for a terminal, without secrets
    std::vector<ClientEntry> entries{};          ///< those asked for, as they are afterwards
    Strings changed{};                           ///< the titles of those that change
    bool is_stuck = false;                       ///< a prefix of ours could not be taken out
    Strings warnings{};                          ///< fit for a terminal
    std::vector<app::Invocation> invocations{};  ///< of the prefixes asked for, that seem to work

    /// Unless it has done so already.
    void warn(std::string_view text);
};

/// Works out the edit, and checks it by reading the result. Throws an `Error` for a broken file, a
/// name that is unknown or can't be adopted, or a prefix that would not work.
Adoption plan_adoption(const AdoptionRequest& request, const config::Context& context,
                       const Disk& disk);

/// Why the file is not given a prefix with that fault.
Failure refusal_of(const std::string& file, const app::ProgramFault& fault);

}  // namespace mcpvisor::adopt
