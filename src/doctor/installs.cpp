#include "installs.hpp"

#include <algorithm>
#include <array>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/doctor/finding.hpp"

namespace mcpvisor::doctor {
namespace {

struct Place {
    std::string_view manager;
    std::string_view variable;  ///< that moves its root
    std::string_view root;      ///< beneath the home, unless it is absolute
    std::string_view folder;    ///< beneath the root; `*` is any name
};

// Installs rather than shims, which may need a shell's variables or a project's version file.
constexpr std::array places{
    Place{"nvm", "NVM_DIR", ".nvm", "versions/node/*/bin"},
    Place{"nvm", "", ".config/nvm", "versions/node/*/bin"},
    Place{"fnm", "FNM_DIR", ".local/share/fnm", "node-versions/*/installation/bin"},
    Place{"fnm", "", ".fnm", "node-versions/*/installation/bin"},
    Place{"Volta", "VOLTA_HOME", ".volta", "bin"},
    Place{"nodenv", "NODENV_ROOT", ".nodenv", "versions/*/bin"},
    Place{"mise", "MISE_DATA_DIR", ".local/share/mise", "installs/*/*/bin"},
    Place{"asdf", "ASDF_DATA_DIR", ".asdf", "installs/*/*/bin"},
    Place{"pyenv", "PYENV_ROOT", ".pyenv", "versions/*/bin"},
    Place{"rbenv", "RBENV_ROOT", ".rbenv", "versions/*/bin"},
    Place{"SDKMAN", "SDKMAN_DIR", ".sdkman", "candidates/*/*/bin"},
    Place{"conda", "", "miniforge3", "bin"},
    Place{"conda", "", "miniconda3", "bin"},
    Place{"conda", "", "anaconda3", "bin"},
    Place{"pnpm", "PNPM_HOME", ".local/share/pnpm", ""},
    Place{"Bun", "BUN_INSTALL", ".bun", "bin"},
    Place{"Deno", "DENO_INSTALL", ".deno", "bin"},
    Place{"Cargo", "CARGO_HOME", ".cargo", "bin"},
    Place{"Go", "GOPATH", "go", "bin"},
    Place{"Go", "GOROOT", "/usr/local/go", "bin"},
    Place{".NET", "DOTNET_ROOT", ".dotnet", ""},
    Place{"Nix", "", ".nix-profile", "bin"},
    Place{"Homebrew", "HOMEBREW_PREFIX", "/home/linuxbrew/.linuxbrew", "bin"},
    Place{"your home", "", ".local", "bin"},
};

Strings folders_of(const Place& place, const Environment& environment, const Disk& disk) {
    const auto home = variable(environment, "HOME");
    const auto moved = variable(environment, place.variable);
    const auto root = moved.starts_with('/') ? moved : place.root;
    if (!root.starts_with('/') && !home.starts_with('/')) {
        return {};
    }
    auto folders =
        config::find_paths(path::resolve(path::resolve("/", home), root), place.folder, disk);
    std::ranges::sort(folders.rbegin(), folders.rend(), is_older_version);
    return folders;
}

}  // namespace

std::vector<Install> find_installs(std::string_view name, const Environment& environment,
                                   const Disk& disk) {
    std::vector<Install> installs;
    for (const Place& place : places) {
        for (const auto& folder : folders_of(place, environment, disk)) {
            auto program = path::join(folder, name);
            if (disk.kind(program) == Disk::Kind::file && disk.is_executable(program)) {
                installs.push_back({place.manager, std::move(program)});
            }
        }
    }
    return installs;
}

}  // namespace mcpvisor::doctor
