#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/adopt/reach.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

// mcpvisor-doctor(1) lists what can be found.
namespace mcpvisor::doctor {

/// Something that is wrong, and the fix. It holds no secret.
struct Finding {
    /// Programs match on the words, so none is ever renamed.
    enum class Kind : std::uint8_t {
        config,
        command,
        container,
        handshake,
        tool,
        stray_output,
        end_of_input,
        inotify,
        runtime,
        outdated,
        unresponsive,
        failing,
        stale_file,
        leftover,
        orphan,
        duplicate,
        unshared,
    };
    /// Only a problem makes `doctor` fail. A warning may do no harm, or rests on a guess.
    enum class Weight : std::uint8_t { problem, warning };

    struct ProcessRow {
        Pid pid = 0;
        Duration age{};
        std::size_t memory = 0;
        std::string command{};
    };

    Kind kind;
    Weight weight;
    std::string cause;
    std::string fix;
    std::string server{};
    std::string file{};
    Strings output{};  ///< what the server printed
    std::vector<ProcessRow> processes{};
    std::size_t saving = 0;  ///< the bytes that the fix would free
    bool is_fixed = false;
};

using Kind = Finding::Kind;
using Weight = Finding::Weight;
using Findings = std::vector<Finding>;

/// `usual_fix` is for a failure that has none of its own.
Finding finding_of(Kind kind, Weight weight, Failure failure, std::string_view usual_fix);

void append(Findings& findings, Findings more);

struct Report {
    /// What `--probe` made of one entry.
    struct ProbeRow {
        std::string server;
        std::string file;                  ///< empty for a command
        std::string skipped{};             ///< why it wasn't run
        std::optional<Duration> answer{};  ///< how long its handshake took, if all went well
    };

    Strings files;
    std::size_t servers = 0;
    bool has_lazy_server = false;
    std::vector<ProbeRow> probes{};
    Findings findings{};
    adopt::Reach reach{};

    /// Those that are still there.
    std::size_t count(Weight weight) const;

    // Each ends in a newline.
    std::string text(bool colour) const;
    std::string json() const;
};

}  // namespace mcpvisor::doctor
