#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/command/target.hpp"

// Running a registry's package as npx or uvx would, without them.
namespace mcpvisor::command {

/// One release of a package, where its launcher has installed it.
struct Release {
    std::string version{};
    std::string folder{};
    Digest stamp{};       ///< of all that is installed there
    bool is_own = false;  ///< we caused the folder, and nobody else knows of it

    bool operator==(const Release&) const = default;
};

struct Installed {
    Release release;
    Environment settings;  ///< the variables that the launcher sets, in any folder
};

/// A launcher's command for a package. Whatever isn't plain about it means that there is none.
class PackageLaunch : Pinned {
public:
    /// By its program's name alone.
    static bool may_be(std::string_view program);
    /// Null unless it runs a registry's package from the launcher's cache.
    static std::unique_ptr<PackageLaunch> of(const Command& command);

    virtual ~PackageLaunch() = default;

    const std::string& name() const { return name_; }
    /// Of all that decides what the launcher installs and sets. No folder or argument is in it.
    Digest key() const { return key_; }
    /// The one version that the user will have; or empty.
    const std::string& pin() const { return pin_; }

    /// Whether a launch as written shows what the launcher did. Otherwise only a fetch does.
    virtual bool hands_over() const = 0;
    /// From the variables of a server that was launched as written.
    virtual std::optional<Installed> recognise(const Environment& seen) const = 0;

    /// Whether the launcher would take the package from its cache, and not from another copy.
    virtual bool uses_cache(const Environment& settings) const = 0;
    /// Whether it is as it was installed, with the program to run.
    virtual bool is_intact(const Release& release) const = 0;
    /// The server's command as the launcher would give it.
    virtual std::optional<Command> direct(const Installed& installed) const = 0;
    /// Whether a start that failed so may succeed from a fresh install.
    virtual bool blames_install(std::string_view /*last_words*/) const { return false; }
    /// What is held with a shared lock for as long as it runs, so that it isn't removed.
    virtual std::string lock_of(const Release& release) const = 0;

    /// Tells which version the launcher would take now. Nothing if only a fetch tells.
    virtual std::optional<Command> ask() const { return std::nullopt; }
    /// From what that printed. Throws an `Error` if the registry didn't say.
    virtual std::string answer_in(std::string_view /*output*/, std::string_view /*errors*/) const {
        return {};
    }
    struct Fetch {
        std::string version;  ///< empty for the newest
        unsigned serial;      ///< each gives a fresh folder
        bool refreshes;       ///< the launcher's own list of releases won't do
    };
    /// Installs a release, and touches no other.
    virtual Command fetch(const Fetch& wanted) const = 0;
    virtual std::optional<Installed> fetched(std::string_view output) const = 0;

protected:
    explicit PackageLaunch(Command command) : command_(std::move(command)) {}

    /// Runs `program` with the user's arguments, after a line of shell.
    Command by_shell(std::string_view prelude, const std::string& program, Words arguments) const;
    /// What `env -0` has printed.
    static Environment variables_in(std::string_view output);
    void add_to_key(std::string_view text) { key_ = digest_of(text, key_); }
    /// Those of its variables.
    void add_to_key(WordList names);
    /// A program's place and time.
    void add_program_to_key(const std::string& file);

    // NOLINTBEGIN(*-non-private-member-variables-in-classes)
    Command command_;
    std::string name_;
    std::string pin_;
    // NOLINTEND(*-non-private-member-variables-in-classes)

private:
    Digest key_{};
};

}  // namespace mcpvisor::command
