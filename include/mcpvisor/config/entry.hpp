#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/elsewhere.hpp"
#include "mcpvisor/config/variables.hpp"

namespace mcpvisor::config {

/// What a client knows of a file's servers from outside their entries.
class ClientSettings {
public:
    ClientSettings(const Field& root, const Dialect& dialect, Reader& reader);

    bool is_off(const std::string& name) const;
    /// What fills variables: the caller's environment, with whatever the client adds.
    const Environment& environment() const { return environment_; }

private:
    void read_claude_settings(const Field& root, const Dialect& dialect, Reader& reader);
    void read_gemini_settings(const Field& root, Reader& reader);

    std::set<std::string> off_;
    std::set<std::string> off_in_any_case_;
    std::set<std::string> allowed_;  ///< empty allows all
    Environment environment_;
};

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

/// The program and its arguments as the file has them, in whichever shape.
struct WrittenCommand {
    std::vector<Field> fields;  ///< those of `command`, then those of `args`
    Strings words;              ///< never empty

    /// How many words the first field has: more than one if it is a whole command line.
    std::size_t words_in_first() const { return words.size() + 1 - fields.size(); }
};

WrittenCommand written_command(const Field& command, const Field& args);

/// Its words, expanded.
Strings read_command(const Field& command, const Field& args, Expander& expander, Reader& reader);

/// Throws if `path`, from `field`, has a drive letter or backslashes.
void refuse_windows_path(std::string_view path, const Field& field);

/// Whether it has no launch, and only switches on or off a server that is defined elsewhere.
bool is_override(const Field& entry);
bool is_sandboxed(const Field& entry);
Fault lacks_command(const Field& entry);

/// The settings among the members of `table`. Throws a `Fault` for a bad value.
RawSettings read_settings(const Field& table, Expander& expander);

/// Nothing for a server that is not ours to launch. A fault becomes the entry's problem.
std::optional<Entry> read_entry(const Field& field, const FileContext& file);

}  // namespace mcpvisor::config
