#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::adopt {

bool Prompt::seek_consent(std::string_view diff) const {
    if (is_dry_run) {
        print(diff);
        print("Nothing was changed, as this is a dry run.\n");
        return false;
    }
    if (!asks) {
        return true;
    }
    if (io::standard_input_kind() != io::InputKind::terminal) {
        throw Error("nothing was changed, since stdin is no terminal to ask on", "give --yes",
                    ExitStatus::usage);
    }
    io::try_write(io::standard_error, diff.empty() ? "Make this change? [y/N] "
                                                   : "Make this change? (d shows the diff) [y/N] ");
    const auto answer = lowercase(trim(io::read_some(io::standard_input)));
    if (!diff.empty() && (answer == "d" || answer == "diff")) {
        print(diff);
        return seek_consent();
    }
    if (answer != "y" && answer != "yes") {
        throw Error("nothing was changed");
    }
    return true;
}

}  // namespace mcpvisor::adopt
