#include "warnings.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/watch/inference.hpp"
#include "prefix.hpp"

namespace mcpvisor::adopt {

Strings warnings_for(const Launch& adopted, const Disk& disk) {
    const auto& definition = adopted.entry.definition;
    Strings warnings;
    const auto warn = [&](const Field& field, const std::string& text) {
        if (field) {
            warnings.push_back(field.problem(text).describe());
        }
    };
    for (const config::Key& key : config::keys()) {
        if (!has_option(adopted, key.flag)) {
            warn(adopted.field[key.name],
                 fmt::format("the client won't pass it on; put {} before the -- in its arguments",
                             key.flag));
        }
    }
    if (!adopted.not_allowed_by.empty()) {
        warn(adopted.field,
             fmt::format(
                 "the allowlist of commands in {} lacks it with its prefix, so a client that obeys "
                 "it won't launch it; have it added, or undo this one with --only",
                 adopted.not_allowed_by));
    }
    if (adopted.is_synced()) {
        warn(adopted.field, fmt::format("{}, where it starts only if they have {} too",
                                        adopted.elsewhere->reason, adopted.written.words.front()));
    }
    if (config::is_on_windows_drive(adopted.field.file())) {
        warnings.push_back(printable(adopted.field.file()) +
                           " is on a Windows drive; with a prefix, its servers start only for a "
                           "client that runs in WSL");
    }
    if (has_option(adopted, "--name") && !is_named(adopted, adopted.entry.name)) {
        warn(adopted.field,
             "its prefix gives it another name; if it was renamed or copied, change --name");
    }
    warn(adopted.field["dev"]["debug"],
         "the editor can debug only a command that it launches itself; for that, undo this one "
         "with --only");
    warn(adopted.field.first_of("env environment")["OTEL_EXPORTER_OTLP_ENDPOINT"],
         "mcpvisor will send its own spans there too");
    if (contains(definition.command, " ") &&
        disk.kind(path::resolve(definition.cwd, definition.command)) == Disk::Kind::missing) {
        warn(adopted.fields.command,
             "its program has a space and doesn't exist; if it is several words, list them apart");
    }
    for (const auto& advice : watch::infer(definition, disk).advice) {
        warn(adopted.fields.command, advice.describe());
    }
    return warnings;
}

}  // namespace mcpvisor::adopt
