#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "allowlists.hpp"
#include "mcpvisor/config/arguments.hpp"
#include "mcpvisor/config/entry.hpp"

namespace mcpvisor::adopt {

inline constexpr std::string_view how_to_insist = "--only adopts it anyway";

/// How the client launches an entry.
enum class EntryState : std::uint8_t {
    direct,
    run,
    connect,
    left,    ///< it is not for us to stand in front of
    faulty,  ///< its command can't be made out
};

std::string_view name_of(EntryState state);

struct ClientEntry {
    std::string name;
    std::string project{};  ///< the folder that it is for, if the file has entries for several
    EntryState state = EntryState::direct;
    std::string reason{};  ///< why it was left as it is
    std::string remark{};  ///< for a listing, if other files have more to say of it
    /// What the prefix supervises, as far as can be told from outside.
    config::Definition definition{};
    secrets::Redactor redactor{};
    bool runs_mcpvisor = false;  ///< by a prefix, or in a way of its own
    bool names_copy = false;     ///< that `install` makes

    bool is_adopted() const { return state == EntryState::run || state == EntryState::connect; }
    bool is_adopted_but_eager() const { return is_adopted() && !definition.settings.lazy; }
    /// Its name, with its project if it has one.
    std::string title() const;
};

/// An entry as its client sees it: with its variables, and our prefix, still in place.
struct Launch {
    ClientEntry entry;
    const config::Dialect& dialect;
    Field field;
    config::LaunchFields fields;
    config::WrittenCommand written{};               ///< empty if it can't be made out
    std::size_t prefix = 0;                         ///< how many of its words are ours
    config::Arguments options{};                    ///< among those, as they are written
    std::optional<config::Definition> as_loaded{};  ///< by `-c`, where that can be told
    std::string program{};                          ///< its first word, expanded
    std::optional<config::Elsewhere> elsewhere{};
    std::string not_allowed_by{};  ///< the file of an allowlist that lacks its words
    std::shared_ptr<const Allowlists> allowlists{};
    bool is_supervised_twice = false;  ///< what is behind its first prefix runs mcpvisor again
    bool needs_naming = false;         ///< it is left alone for a reason that the user may overrule

    bool is_synced() const { return elsewhere && elsewhere->is_also_here; }
    /// The words after the prefix.
    Strings server_words() const;
};

/// One version of a client's file, with every entry in it. Throws a `Fault` if it is broken.
class ClientFile : Pinned {
public:
    /// `source` is taken for the content of `file`.
    ClientFile(const std::string& file, const document::Source& source,
               const config::Context& context, const Disk& disk);

    Field root() const { return Field(document_); }
    const std::vector<Launch>& launches() const { return launches_; }
    /// The entry in the same place as one in another version; null if there is none.
    const Launch* counterpart(const Launch& other) const;
    /// Of repeated keys and misplaced sections.
    const std::vector<document::Problem>& warnings() const { return notes_.warnings; }

private:
    void add(const Field& section, const std::string& project, const config::Context& context,
             const Disk& disk);

    config::Config notes_;
    document::Document document_;
    std::vector<Launch> launches_;
};

}  // namespace mcpvisor::adopt
