#include "mcpvisor/command/project_files.hpp"

#include <algorithm>
#include <exception>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/document/parse.hpp"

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

using Kind = document::Node::Kind;

std::string without_major_version(const std::string& module) {
    const auto last = path::name(module);
    const bool versioned = last.starts_with('v') && parse_integer<unsigned>(last.substr(1));
    return versioned ? std::string(path::parent(module)) : module;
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

document::Document read_manifest(const std::string& folder, std::string_view file,
                                 const ProjectFiles& files) {
    const auto text = folder.empty() ? "" : files.read(path::join(folder, file), largest_manifest);
    // The name tells the format.
    return text.empty() ? document::Document{}
                        : document::parse_or_empty(
                              file == "Pipfile" ? "Pipfile.toml" : std::string(file), text);
}

Strings texts_of(const document::Field& field) {
    Strings texts;
    for (const auto& item : field.is(Kind::list) ? field.items() : std::vector{field}) {
        if (item.is(Kind::string)) {
            texts.push_back(item.raw_text());
        }
    }
    return texts;
}

std::string manifest_text(const std::string& folder, std::string_view file, std::string_view keys,
                          const ProjectFiles& files) {
    const auto manifest = read_manifest(folder, file, files);
    const auto field = document::Field(manifest).first_of(keys);
    return field.is(Kind::string) ? field.raw_text() : "";
}

std::string go_module(const std::string& folder, const ProjectFiles& files) {
    const auto text = files.read(path::join(folder, "go.mod"), largest_manifest);
    for (const auto line : split(text, "\n")) {
        const auto words = split(line, " \t\r\"");
        if (words.size() >= 2 && words[0] == "module") {
            return std::string(words[1]);
        }
    }
    return {};
}

std::string declared_name(const std::string& folder, const ProjectFiles& files) {
    for (const auto& name :
         {manifest_text(folder, "package.json", "name", files),
          manifest_text(folder, "pyproject.toml", "project.name tool.poetry.name", files),
          manifest_text(folder, "Cargo.toml", "package.name", files),
          without_major_version(go_module(folder, files))}) {
        if (!name.empty()) {
            return name;
        }
    }
    return {};
}

}  // namespace mcpvisor::command
