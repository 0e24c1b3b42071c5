#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/config/dialect.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::config {

/// Expands variables as a dialect's client would. What a variable holds is never expanded again.
class Expander {
public:
    /// `redactor` learns what is substituted. A `lenient` expander, for an entry that is switched
    /// off, warns of what it can't fill instead of throwing.
    Expander(const Dialect& dialect, const Environment& environment, Reader& reader,
             secrets::Redactor& redactor, bool lenient = false)
        : dialect_(dialect),
          environment_(environment),
          reader_(reader),
          redactor_(redactor),
          lenient_(lenient) {}

    std::string text(const Field& field) { return expand(field.text(), field, dialect_.unset); }
    std::string env_value(const Field& field);
    /// A leading ~ is the home folder.
    std::string path(const Field& field) { return expand_path(field.text(), field); }
    /// One word of the command, as `written` in `field`.
    std::string word(std::string_view written, const Field& field);

    /// Whether an unset variable has stayed as it was written.
    bool has_left_any() const { return has_left_any_; }

private:
    std::string expand(std::string_view written, const Field& field, Unset unset);
    std::string expand_path(std::string_view written, const Field& field);

    // These give nothing to leave the reference as it is written.
    std::optional<std::string> resolve(std::string_view reference, const Field& field, Unset unset);
    std::optional<std::string> input(std::string_view body, const Field& field);
    std::optional<std::string> editor_value(std::string_view name, const Field& field);
    std::optional<std::string> look_up(std::string_view name, const Field& field, Unset unset);
    std::optional<std::string> file_content(std::string_view name, const Field& field);
    std::nullopt_t give_up(const Field& field, const Failure& failure);
    std::nullopt_t leave_to_editor(const Field& field, const Failure& failure);

    void warn_if_foreign(std::string_view body, const Field& field);

    const Dialect& dialect_;
    const Environment& environment_;
    Reader& reader_;
    secrets::Redactor& redactor_;
    bool lenient_;
    bool has_left_any_ = false;
};

}  // namespace mcpvisor::config
