#pragma once

#include <optional>
#include <vector>

#include "mcpvisor/config/client_settings.hpp"
#include "mcpvisor/config/elsewhere.hpp"
#include "mcpvisor/config/variables.hpp"

namespace mcpvisor::config {

/// What the entries of one file have in common.
struct FileContext {
    /// If `lenient`, a variable that can't be filled is left to the client.
    FileContext(const Field& root, Reader& its_reader, bool lenient)
        : reader(its_reader),
          dialect(dialect_of(root)),
          client(root, dialect, reader),
          elsewhere(elsewhere_by_file(root.file(), reader.disk())),
          is_lenient(lenient) {}

    Reader& reader;
    const Dialect& dialect;
    ClientSettings client;
    std::optional<Elsewhere> elsewhere;
    bool is_lenient;
    RawSettings defaults;
};

/// Throws a `Fault` if the section is no table, or far too large.
std::vector<Field> entries_in(const Field& section);

/// Where an entry has its launch, in whichever shape. Any of them may be vacant.
struct LaunchFields {
    explicit LaunchFields(const Field& entry);

    Field command;
    Field args;
    Field args_beside;  ///< in the same table as `command`, which is where a client looks
};

/// Whether it has no launch, and only switches on or off a server that is defined elsewhere.
bool is_override(const Field& entry);
bool is_sandboxed(const Field& entry);
Fault lacks_command(const Field& entry);

/// Nothing for a server that is not ours to launch. A fault becomes the entry's problem.
std::optional<Entry> read_entry(const Field& field, const FileContext& file);

}  // namespace mcpvisor::config
