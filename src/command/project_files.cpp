#include "mcpvisor/command/project_files.hpp"

#include <algorithm>
#include <exception>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {
namespace {

constexpr std::string_view system_installs = "/usr /bin /sbin /lib /lib64 /opt";
constexpr std::string_view package_stores = "/nix /gnu /snap /var/lib/flatpak /home/linuxbrew";
/// Where container images keep their project.
constexpr std::string_view system_sources = "/usr/src /usr/local/src";
constexpr std::string_view home_installs =
    ".cache .local/bin .local/lib .local/share .local/state .local/pipx .cargo .dotnet .m2 "
    ".yarn .config/yarn .config/composer .composer go/bin go/pkg snap";
constexpr WordList install_folders{
    "node_modules site-packages dist-packages __pypackages__ .venv venv .tox .pixi _npx "
    ".npm .npm-global .nvm .fnm .volta .bun .deno .pyenv .rbenv .rvm .gem .asdf .rustup .sdkman"};

constexpr WordList shared_folders{"/ /tmp /var /var/tmp /dev/shm /home /root /mnt /media /srv"};
constexpr std::string_view folder_of_homes = "/home";
constexpr WordList shared_in_home{"Desktop Documents Downloads"};

bool is_within_any(std::string_view path, std::string_view folders) {
    return std::ranges::any_of(split(folders, " "), [&](std::string_view folder) {
        return path::is_within(path, folder);
    });
}

}  // namespace

ProjectFiles::ProjectFiles(const Disk& disk, const std::vector<std::string_view>& homes)
    : disk_(&disk) {
    for (const auto home : homes) {
        if (path::is_absolute(home)) {
            homes_.push_back(locate(path::top, home));
        }
    }
}

bool ProjectFiles::is_file(const std::string& path) const {
    return disk_->kind(path) == Disk::Kind::file;
}

bool ProjectFiles::is_folder(const std::string& path) const {
    return disk_->kind(path) == Disk::Kind::folder;
}

std::string ProjectFiles::read(const std::string& file, std::size_t limit) const {
    try {
        return is_file(file) ? disk_->read(file, limit).value_or("") : "";
    } catch (const std::exception&) {
        return {};
    }
}

// Name by name, as the kernel does: ".." after a link leads to the parent of its target.
std::string ProjectFiles::locate(const std::string& folder, std::string_view path) const {
    const auto whole = path::is_absolute(path) ? std::string(path) : path::join(folder, path);
    std::string place(path::root(whole));
    for (const auto name : path::steps(whole)) {
        place = disk_->real_path(path::resolve(place, name));
    }
    return place;
}

std::string ProjectFiles::nearest_with(std::string_view file, std::string_view folder) const {
    for (; !is_shared(folder); folder = path::parent(folder)) {
        if (is_file(path::join(folder, file))) {
            return std::string(folder);
        }
    }
    return {};
}

std::string ProjectFiles::any_with(std::string_view file, std::string_view folder) const {
    for (; !folder.empty() && !path::is_root(folder); folder = path::parent(folder)) {
        if (is_file(path::join(folder, file))) {
            return std::string(folder);
        }
    }
    return {};
}

bool ProjectFiles::is_installed(const std::string& path) const {
    if (is_within_any(path, package_stores) ||
        (is_within_any(path, system_installs) && !is_within_any(path, system_sources))) {
        return true;
    }
    const auto installed_in = [&](const std::string& home) {
        return is_within_any(path::relative(path, home), home_installs);
    };
    if (std::ranges::any_of(homes_, installed_in) ||
        std::ranges::any_of(path::steps(path),
                            [](std::string_view name) { return install_folders.has(name); })) {
        return true;
    }
    // A virtual or conda environment may have any name.
    const auto folder = path::parent(path);
    const auto prefix = path::parent(folder);
    return path::name(folder) == "bin" && (is_file(path::join(prefix, "pyvenv.cfg")) ||
                                           is_folder(path::join(prefix, "conda-meta")));
}

bool ProjectFiles::is_shared(std::string_view folder) const {
    if (folder.empty() || shared_folders.has(folder) || path::parent(folder) == folder_of_homes) {
        return true;
    }
    return std::ranges::any_of(homes_, [&](const std::string& home) {
        return path::is_within(home, folder) || shared_in_home.has(path::relative(folder, home));
    });
}

}  // namespace mcpvisor::command
