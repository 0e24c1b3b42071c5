#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adopted_files.hpp"
#include "adoption.hpp"
#include "backups.hpp"
#include "own_program.hpp"
#include "rewrite.hpp"

namespace mcpvisor::adopt {

/// A unified diff under its heading, in colour if stdout wants that.
std::string diff_text(const std::string& file, const Strings& diff, const Environment& environment);

/// One file's edit, from its plan to its commit.
class FileChange : Pinned {
public:
    /// Throws if the file is broken, or can't be given what is asked for.
    FileChange(AdoptionRequest request, const config::Context& context, app::ProgramTrials& trials);

    const std::string& file() const { return file_; }
    const Adoption& adoption() const { return adoption_; }
    bool changes() const { return adoption_.after != adoption_.before; }
    /// Whether a server of it would start at each launch.
    bool is_eager() const;
    std::string diff() const;
    void show_warnings(const Prompt& prompt) const;
    /// `reveals`: with the file's whole new text.
    std::string as_json(bool reveals) const;

    /// Takes the file, before anyone is asked. Throws if it can't be replaced.
    void prepare();
    /// `is_named`: the user has named the file, and so agrees to running its project's mcpvisor.
    /// Returns the path of the backup, if the file has changed.
    std::optional<std::string> commit(bool is_named, const Prompt& prompt) const;

private:
    bool names_own_program() const;
    std::optional<app::ProgramFault> foresee(app::Invocation invocation);

    std::string file_;
    const Environment& environment_;
    app::ProgramTrials& trials_;
    std::optional<std::string> project_;
    AdoptedFiles record_;
    Backups backups_;
    std::optional<OwnProgram> own_;  ///< none for an undo
    Adoption adoption_;
    std::optional<Rewrite> rewrite_;
};

}  // namespace mcpvisor::adopt
