#include "mcpvisor/command/manifest.hpp"

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::command {
namespace {

using Kind = document::Node::Kind;

std::string without_major_version(const std::string& module) {
    const auto last = path::name(module);
    const bool versioned = last.starts_with('v') && parse_integer<unsigned>(last.substr(1));
    return versioned ? std::string(path::parent(module)) : module;
}

}  // namespace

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
