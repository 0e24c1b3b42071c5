#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/config/load.hpp"

// Putting mcpvisor in front of the servers in a client's own file, and taking it away again.
namespace mcpvisor::adopt {

/// How the client launches an entry.
enum class Standing : std::uint8_t {
    direct,
    run,
    connect,
    left,    ///< it is not for us to stand in front of
    faulty,  ///< its command can't be made out
};

std::string_view name_of(Standing standing);

struct ClientEntry {
    std::string name;
    std::string project{};  ///< the folder that it is for, if the file has entries for several
    Standing standing = Standing::direct;
    bool is_lazy = false;
    bool is_dev = false;
    std::string reason{};  ///< why it was left as it is
    /// What the prefix supervises, as far as can be told from outside.
    config::Definition definition{};
    secrets::Redactor redactor{};

    bool is_adopted() const { return standing == Standing::run || standing == Standing::connect; }
    /// Its name, with its project if it has one.
    std::string title() const;
};

/// A file's entries, those of every project included. Throws an `Error` for a broken file.
std::vector<ClientEntry> client_entries(const std::string& file, const config::Context& context,
                                        const Disk& disk);

/// The options that adopt itself puts in a prefix. One that is unset stays as it is.
struct PrefixOptions {
    std::optional<bool> lazy{};
    std::optional<std::string> idle_stop{};  ///< a time, or "off"
    std::optional<bool> dev{};
};

struct AdoptionRequest {
    std::string file;
    std::string program{};  ///< the absolute path of mcpvisor
    Strings only{};         ///< empty means every entry
    Strings share{};
    Strings unshare{};
    Strings dev{};
    Strings no_dev{};
    PrefixOptions options{};  ///< for each entry
    bool undo = false;
    /// `program` is a copy of this binary, and the name on PATH may be a package manager's shim.
    bool is_copy = false;
    bool is_tracked = false;  ///< by git
    /// Where the last `Adoption`'s `unadopted` and `after` are kept. They need not exist.
    std::string unadopted{};
    std::string left{};
    /// Asked of each prefix before it is written.
    std::function<std::optional<app::ProgramFault>(const app::Invocation&)> fault_of{};

    /// Each list of servers that it names.
    std::array<const Strings*, 5> names() const { return {&only, &share, &unshare, &dev, &no_dev}; }
    bool mentions(const std::string& name) const;
};

struct Adoption {
    std::string before;  ///< the file's bytes
    std::string after{};
    std::string unadopted;               ///< without this or any earlier edit of ours
    Strings diff{};                      ///< unified, fit for a terminal, without secrets
    std::vector<ClientEntry> entries{};  ///< those asked for, as they stand afterwards
    Strings warnings{};
    std::vector<app::Invocation> invocations{};  ///< of the prefixes asked for, that seem to work
};

/// Works out the edit, and checks it by reading the result. Throws an `Error` for a broken file, a
/// name that is unknown or can't be adopted, or a prefix that would not work.
Adoption plan_adoption(const AdoptionRequest& request, const config::Context& context,
                       const Disk& disk);

/// Why the file is not given a prefix with that fault.
std::string describe_refusal(const std::string& file, const app::ProgramFault& fault);

}  // namespace mcpvisor::adopt
