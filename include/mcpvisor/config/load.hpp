#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/document/tree.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::config {

using document::Fault;
using document::Field;
using document::Node;
using document::Problem;

/// Texts that stand for the files of these names.
using InlineFiles = std::map<std::string, std::string>;

/// Whom a config is read for.
struct Context {
    std::string workspace;
    Environment environment;  ///< the caller's: it finds the user's config and fills variables
    Environment inputs{};     ///< the editor's answers for ${input:ID}
    InlineFiles inline_files{};

    bool differs_at_most_in_environment(const Context& other) const {
        return workspace == other.workspace && inputs == other.inputs &&
               inline_files == other.inline_files;
    }
};

/// Why mcpvisor can't run an entry that may be fine for its client.
enum class Unsupported : std::uint8_t { editor_variable, sandbox, runs_mcpvisor };

/// That its client launches an entry on another machine or system.
struct Elsewhere {
    std::string_view reason;
    bool is_also_here = false;
};

struct Entry {
    Definition definition;  ///< only a name if there is a problem, or only a switch
    bool disabled = false;
    std::string file{};
    std::optional<Problem> problem{};
    std::optional<Unsupported> unsupported{};  ///< if that is what the problem is
    /// Knows the definition's secrets, and those that a variable or file put into it unnamed.
    secrets::Redactor redactor{};
    std::string wrapper{};  ///< the mcpvisor that the entry puts in front of its command, if any
    std::string_view client{};  ///< whose dialect its file is in; empty for our own
    Strings setting_names{};    ///< of the settings that are written for it
    bool has_unfilled = false;  ///< a variable in it stays as it is written

    /// Its launch as the file has it, with any prefix and variables.
    struct Written {
        Strings words;
        Environment env;
    };
    Written written{};
    std::optional<Elsewhere> elsewhere{};  ///< as its file or its keys tell
};

struct Config {
    std::map<std::string, Entry> servers;
    Strings skipped;              ///< remote, or provided by an editor's extension
    std::vector<Problem> broken;  ///< files that gave nothing: missing, unreadable or malformed
    std::vector<Problem> warnings;
    /// Every file that was looked for, with the digest of the bytes that counted: none if it was
    /// missing, and zero if it couldn't be read.
    std::map<std::string, std::optional<Digest>> sources;

    // From the user's config only.
    std::optional<std::string> http;
    std::optional<std::string> otlp_file;  ///< absolute
    std::optional<std::string> otlp_endpoint;

    /// Those of the broken files, then those of the entries.
    std::vector<Problem> problems() const;
};

/// One version of a config file. It has only the parts that `load` reads, so it is small enough to
/// keep, however much else a client stores in the file.
struct ParsedFile {
    Digest digest{};  ///< of its bytes
    document::Document document{};
    std::vector<Problem> warnings{};
    std::optional<Problem> fault{};  ///< why it has no document
};

using ParsedFilePtr = std::shared_ptr<const ParsedFile>;  ///< null for a missing file
using ParsedFiles = std::map<std::string, ParsedFilePtr>;

/// The file as it is now, which is `known` if its bytes are the same. Never throws.
ParsedFilePtr parse_file(const std::string& file, const Disk& disk, const ParsedFilePtr& known = {},
                         const InlineFiles& inline_files = {});

/// Reads the user's config and lays the clean `files` over it in order, a whole entry at a time.
/// Bad input is reported in the result, never thrown.
Config load(const Strings& files, const Context& context, const Disk& disk);
/// The same, but it takes each of those files from `parsed`, and adds any that isn't there.
/// If `is_lenient`, a variable that can't be filled stays as it is written.
Config load(const Strings& files, const Context& context, const Disk& disk, ParsedFiles& parsed,
            bool is_lenient = false);

/// Empty if the environment names neither a config folder nor a home.
std::string user_config_path(const Environment& environment);

// Both reports end in a newline, and mask secrets unless told to `reveal` them.

/// An object of `servers`, `skipped`, `problems` and `warnings`. A bad entry is in `problems` only.
std::string report_json(const Config& config, bool reveal);

/// The same for a person.
std::string report_text(const Config& config, bool reveal);

}  // namespace mcpvisor::config
