#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::config {

using document::Document;
using document::longest_shown_name;
using document::Source;

class UnsupportedEntry : public Fault {
public:
    UnsupportedEntry(Unsupported cause, Problem problem)
        : Fault(std::move(problem)), cause_(cause) {}

    Unsupported cause() const { return cause_; }

private:
    Unsupported cause_;
};

Fault missing_file(const std::string& file);
/// Throws a `Fault` if the file is missing or is no text.
Source read_config(const std::string& file, const Disk& disk);
/// For another program's file, whose faults are not ours to report. The root is then vacant.
Document read_or_empty(const std::string& file, const Disk& disk);

/// One load's way to the disk. It notes in the config each file that it is asked for, and reads it
/// only once, so that no edit is half applied.
class Reader : Pinned {
public:
    Reader(const Context& context, const Disk& disk, Config& config)
        : context_(context), disk_(disk), config_(config) {}

    const Context& context() const { return context_; }
    const Disk& disk() const { return disk_; }

    // These give nothing for a missing file, and throw a `Fault` for a bad one.

    /// As UTF-8 with plain newlines, however it was saved.
    std::optional<std::string> text(const std::string& file, std::size_t limit);
    std::optional<Document> document(const std::string& file);
    /// The NAME=VALUE lines of a dotenv file.
    std::optional<Environment> env_file(const std::string& file);

    /// Takes `text` for the content of `file`.
    Document parse(const std::string& file, const std::string& text);

    void warn(Problem problem);
    /// Warns of each member that is probably a typo for one of the `known` keys. Others are left
    /// alone, as every client has keys of its own.
    void warn_of_typos(const Field& table, const Strings& known);

private:
    const Context& context_;
    const Disk& disk_;
    Config& config_;
    std::map<std::string, std::optional<std::string>> bytes_;
};

}  // namespace mcpvisor::config
