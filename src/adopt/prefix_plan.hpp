#pragma once

#include <optional>
#include <string>

#include "adoption.hpp"
#include "editor.hpp"

namespace mcpvisor::adopt {

/// What is meant to become of one entry.
struct Step {
    const Launch& launch;
    Strings words;
    std::string reason{};  ///< why it stays as it is
};

/// Chooses the program, verb and options of the prefix that one entry is to get.
class PrefixPlan {
public:
    PrefixPlan(const Launch& launch, const ClientFile& file, const AdoptionRequest& request,
               bool is_projects, const Disk& disk)
        : launch_(launch), file_(file), request_(request), is_projects_(is_projects), disk_(disk) {}

    /// Throws rather than change an entry into one that can't start.
    Step carry_out(Editor& editor, Adoption& adoption) const;

private:
    /// A project's file that git tracks is for other machines too, so it gets no path of this one.
    bool is_for_team() const { return is_projects_ && request_.is_tracked; }
    std::string first_choice() const;
    std::string working_program(const std::string& choice, Adoption& adoption) const;
    Strings write(const std::string& program, Editor& editor) const;
    Strings words_with(const std::string& program) const;
    std::string barred_by(const std::string& program) const;
    std::optional<app::ProgramFault> try_out(const std::string& program, Adoption& adoption) const;
    void warn(const std::string& text, Adoption& adoption) const;

    const Launch& launch_;
    const ClientFile& file_;
    const AdoptionRequest& request_;
    bool is_projects_;
    const Disk& disk_;
};

}  // namespace mcpvisor::adopt
