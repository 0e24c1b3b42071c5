#include "mcpvisor/base/path.hpp"

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::path {

bool is_absolute(std::string_view path) {
    return path.starts_with('/');
}

bool has_folder(std::string_view path) {
    return contains(path, "/");
}

bool names_folder(std::string_view path) {
    return path.ends_with('/');
}

std::string_view root(std::string_view /*path*/) {
    return "/";
}

bool is_root(std::string_view path) {
    return path == root(path);
}

std::vector<std::string_view> steps(std::string_view path) {
    return split(path, "/");
}

std::string_view first_step(std::string_view path) {
    return path.substr(0, path.find('/'));
}

bool ends_with(std::string_view path, std::string_view end) {
    return path == end || (path.ends_with(end) && path[path.size() - end.size() - 1] == '/');
}

std::string_view after_folder(std::string_view path, std::string_view name) {
    const auto folder = std::string("/").append(name) + '/';
    const auto at = path.rfind(folder);
    return at == std::string_view::npos ? std::string_view{} : path.substr(at + folder.size());
}

std::vector<std::string_view> split_list(std::string_view list) {
    return split(list, ":");
}

std::string join_list(const Strings& paths) {
    return mcpvisor::join(paths, ":");
}

std::string resolve(std::string_view folder, std::string_view path) {
    std::string result(is_absolute(path) ? root(path) : folder);
    for (const auto step : steps(path)) {
        if (step == "..") {
            result.resize(parent(result).size());
        } else if (step != ".") {
            result = join(result, step);
        }
    }
    return result;
}

std::string clean(std::string_view path) {
    return resolve(root(path), path);
}

std::string join(std::string_view folder, std::string_view name) {
    std::string result(folder);
    if (!result.ends_with('/')) {
        result += '/';
    }
    return result += name;
}

std::string_view parent(std::string_view path) {
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos) {
        return {};
    }
    return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string_view extension(std::string_view path) {
    const auto last = name(path);
    const auto dot = last.rfind('.');
    return dot == std::string_view::npos || dot == 0 ? std::string_view{} : last.substr(dot);
}

std::string_view stem(std::string_view path) {
    const auto last = name(path);
    return last.substr(0, last.size() - extension(last).size());
}

std::string to_uri(std::string_view path) {
    Strings names;
    for (const auto step : steps(path)) {
        names.push_back(percent_encode(step));
    }
    return "file:///" + mcpvisor::join(names, "/");
}

bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

std::string_view relative(std::string_view path, std::string_view folder) {
    if (!is_within(path, folder)) {
        return path;
    }
    if (path == folder) {
        return ".";
    }
    return path.substr(folder == "/" ? 1 : folder.size() + 1);
}

}  // namespace mcpvisor::path
