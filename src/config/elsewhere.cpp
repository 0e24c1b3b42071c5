#include "mcpvisor/config/elsewhere.hpp"

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"

namespace mcpvisor::config {
namespace {

bool fits_on_windows(const std::string& path, const char* pattern) {
    return matches_wildcards(pattern, lowercase(path));
}

/// Windows clients keep their settings in AppData, or under a dotted name in the user's profile.
bool is_windows_setting(const std::string& file, const Disk& disk) {
    if (fits_on_windows(file, "*/appdata/roaming/*") ||
        fits_on_windows(file, "*/appdata/local/*") ||
        fits_on_windows(file, "*/mnt/[a-z]/programdata/*") ||
        fits_on_windows(file, "*/mnt/[a-z]/program files/*")) {
        return true;
    }
    for (std::string_view place = file; !place.empty() && !path::is_root(place);
         place = path::parent(place)) {
        const std::string profile(path::parent(place));
        const std::string users(path::parent(profile));
        if (path::name(place).starts_with('.') && fits_on_windows(users, "*/users") &&
            (fits_on_windows(users, "*/mnt/[a-z]/users") ||
             disk.kind(path::join(profile, "AppData")) == Disk::Kind::folder)) {
            return true;
        }
    }
    return false;
}

/// VS Code keeps a record of each resource that it syncs, and deletes it when sync is turned off.
bool is_synced(const std::string& file, const Disk& disk) {
    const std::string resource(path::stem(file));
    if (path::extension(file) != ".json" || (resource != "mcp" && resource != "settings")) {
        return false;
    }
    auto user = path::parent(file);
    std::string records = "sync";
    if (path::name(path::parent(user)) == "profiles") {
        user = path::parent(path::parent(user));
        records = "sync/*";  // under an id that the service gave the profile
    }
    records = path::join(path::join(records, resource), "lastSync" + resource + ".json");
    return path::name(user) == "User" && !find_paths(std::string(user), records, disk).empty();
}

/// Some programs for this system have such names too, as those that OCaml builds do.
bool is_native(const Definition& definition, const Disk& disk) {
    const auto file =
        find_program(disk, definition.command, definition.cwd, definition.environment());
    try {
        return file && disk.read(*file, 2).value_or("MZ") != "MZ";
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

std::optional<Elsewhere> elsewhere_by_file(const std::string& file, const Disk& disk) {
    const auto real = disk.real_path(file);
    if (is_windows_setting(file, disk) || is_windows_setting(real, disk)) {
        return Elsewhere{"a client on Windows launches it"};
    }
    if (is_synced(file, disk) || is_synced(real, disk)) {
        return Elsewhere{"VS Code's Settings Sync copies it to your other machines", true};
    }
    return std::nullopt;
}

std::optional<Elsewhere> elsewhere_by_key(const Field& entry, const Dialect& dialect) {
    if (dialect.client == "Zed" && entry["remote"].raw_text() == "true") {
        return Elsewhere{"Zed launches it on the remote machine"};
    }
    const auto environment = entry.first_of("environment_id experimental_environment");
    if (dialect.client == "Codex" && environment && environment.raw_text() != "local") {
        return Elsewhere{"Codex launches it in a remote environment"};
    }
    return std::nullopt;
}

std::optional<Elsewhere> elsewhere_by_program(const Definition& definition, const Disk& disk) {
    const auto program = lowercase(definition.command);
    const auto extension = path::extension(program);
    const bool is_windows_only = includes({"wsl", "cmd"}, program) ||
                                 includes({"wsl.exe", "cmd.exe"}, path::name(program)) ||
                                 includes({".cmd", ".bat"}, extension);
    if (is_windows_only ||
        ((extension == ".exe" || program == "powershell") && !is_native(definition, disk))) {
        return Elsewhere{"its command runs on Windows"};
    }
    return std::nullopt;
}

bool is_on_windows_drive(const std::string& path) {
    return fits_on_windows(path, "/mnt/[a-z]/*");
}

}  // namespace mcpvisor::config
