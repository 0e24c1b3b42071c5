#pragma once

#include <optional>
#include <string>

#include "client_file.hpp"
#include "editor.hpp"
#include "program.hpp"

namespace mcpvisor::adopt {

/// The prefix that one entry is to get.
class PrefixPlan {
public:
    PrefixPlan(const Launch& launch, const ClientFile& file, const AdoptionRequest& request,
               bool is_projects, const Disk& disk)
        : launch_(launch),
          file_(file),
          request_(request),
          is_projects_(is_projects),
          first_choice_(program_for(launch, request, is_projects, disk)) {}

    /// The file of an allowlist by which the client would no longer launch the entry, unless the
    /// user insists; or empty.
    std::string barred_by() const { return barred_by(first_choice_); }

    /// If the first choice fails its trial, our own path stands in where it may. Throws rather
    /// than change an entry into one that can't start.
    std::string working_program(Adoption& adoption) const;

    /// Returns the words that the entry should then have.
    Strings write(const std::string& program, Editor& editor) const;

private:
    Strings words_with(const std::string& program) const;
    std::string barred_by(const std::string& program) const;
    std::optional<app::ProgramFault> try_out(const std::string& program, Adoption& adoption) const;
    void warn(const std::string& text, Adoption& adoption) const;

    const Launch& launch_;
    const ClientFile& file_;
    const AdoptionRequest& request_;
    bool is_projects_;
    std::string first_choice_;
};

}  // namespace mcpvisor::adopt
