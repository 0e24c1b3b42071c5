#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "entry.hpp"
#include "mcpvisor/config/adoption.hpp"

namespace mcpvisor::config {

/// An entry as its client sees it: with its variables, and our prefix, still in place.
struct Launch {
    ClientEntry entry;
    Field field;
    LaunchFields fields;
    WrittenCommand written{};               ///< empty if it can't be made out
    std::size_t prefix = 0;                 ///< how many of its words are ours
    std::optional<Definition> as_loaded{};  ///< what `-c` makes of it, where that can be told

    /// The words after the prefix.
    Strings server_words() const;
};

/// One version of a client's file, with every entry in it. Throws a `Fault` if it is broken.
class ClientFile : Pinned {
public:
    /// `source` is taken for the content of `file`.
    ClientFile(const std::string& file, Source source, const Context& context, const Disk& disk);

    const Source& source() const { return source_; }
    Field root() const { return Field(document_); }
    const std::vector<Launch>& launches() const { return launches_; }
    /// The entry in the same place as one in another version; null if there is none.
    const Launch* counterpart(const Launch& other) const;
    /// Of repeated keys and misplaced sections.
    const std::vector<Problem>& warnings() const { return notes_.warnings; }

private:
    void add(const Field& section, const std::string& project, const Context& context,
             const Disk& disk);

    Source source_;
    Config notes_;
    Document document_;
    std::vector<Launch> launches_;
};

/// Throws a `Fault` if the file is missing or is no text.
Source read_source(const std::string& file, const Disk& disk);

}  // namespace mcpvisor::config
