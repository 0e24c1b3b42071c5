#include "belongings.hpp"

#include <algorithm>

#include "glob.hpp"
#include "layout.hpp"
#include "mcpvisor/base/error.hpp"

namespace mcpvisor::watch {
namespace {

/// A larger file is a bundle, which has taken in what it imports.
constexpr std::size_t largest_read = 1 * mib;
constexpr std::size_t most_modules = 4096;

}  // namespace

void Belongings::read(const std::string& file) {
    const auto* language = command::language_of(file);
    if (language == nullptr || language->code.empty() || language == &languages::dotnet ||
        language == &languages::shell) {
        return;
    }
    const std::string folder(path::parent(file));
    for (const auto& [kind, name] : references_in(files_.read(file, largest_read), *language)) {
        using enum command::Reference::Kind;
        switch (kind) {
        case import: take_import(folder, name, path::extension(file)); break;
        case module: take_module(folder, name); break;
        case embed: take_embed(folder, name); break;
        case load: loads_.emplace_back(folder, name); break;
        case mention: take_mention(folder, name); break;
        }
    }
}

std::vector<Rule> Belongings::rules() && {
    // Code that has a file's name at hand in another place may well write it.
    for (auto& rule : rules_) {
        const auto name = path::name(rule.base);
        if (rule.glob.empty() && name.ends_with(".json") && mentioned_.contains(name) &&
            name != "package.json") {
            rule.role = Role::prompt;
        }
    }
    for (const auto& [folder, name] : loads_) {
        if (!mentioned_.contains(path::name(name))) {
            take_load(folder, name);
        }
    }
    // A new folder's rule takes in most of the files that were found beside it.
    std::vector<Rule> folders;
    std::ranges::copy_if(rules_, std::back_inserter(folders),
                         [](const Rule& rule) { return !rule.glob.empty(); });
    std::erase_if(rules_, [wide = Selection(folders, {}, path::top)](const Rule& rule) {
        return rule.glob.empty() && wide.covers(rule.base);
    });
    // One that is ignored stays uncovered, and must not be found again and again.
    std::erase_if(rules_, [&](const Rule& rule) {
        return selection_.has_base(rule.base) && std::ranges::count(selection_.rules(), rule) > 0;
    });
    return std::move(rules_);
}

bool Belongings::is_loaded(const std::string& file) const {
    return selection_.role_of(file).value_or(Role::repair) <= Role::manifest;
}

void Belongings::take_import(std::string_view folder, const std::string& name,
                             std::string_view ending) {
    // By a common habit, `@/` is the project's src.
    const auto place =
        name.starts_with('@') && !import_folders_.empty()
            ? path::resolve(path::join(import_folders_.front(), "src"), name.substr(2))
            : path::resolve(folder, name);
    if (!is_new(place) || is_loaded(place)) {
        return;
    }
    // An extension may be left out, and TypeScript takes x.ts for x.js.
    const auto stem = place.ends_with(".js") ? place.substr(0, place.size() - 3) : place;
    for (const auto& file : {place, stem + std::string(ending), stem + ".js", stem + ".json",
                             path::join(place, "index") + std::string(ending)}) {
        if (files_.is_file(file)) {
            if (!is_loaded(file) && !files_.is_installed(file)) {
                rules_.push_back({file, "", Role::part});
            }
            return;
        }
    }
    if (place.ends_with(".json")) {
        rules_.push_back({place, "", Role::part});  // it is yet to be written
    }
}

void Belongings::take_module(std::string_view folder, std::string_view name) {
    const auto dots = std::min(name.find_first_not_of('.'), name.size());
    for (auto up = dots; up > 1; --up) {
        folder = path::parent(folder);
    }
    if (dots > 0) {
        find_module(std::string(folder), name.substr(dots));
        return;
    }
    if (!is_new(std::string(name))) {
        return;
    }
    if (modules_.size() < most_modules) {
        modules_.emplace(name);
    }
    for (const auto& start : import_folders_) {
        find_module(start, name);
    }
}

void Belongings::place_modules() {
    for (const auto& name : modules_) {
        take_module({}, name);
    }
}

void Belongings::find_module(const std::string& start, std::string_view name) {
    std::string relative(name);
    std::ranges::replace(relative, '.', path::separator);
    const auto package = path::join(start, path::first_step(relative));
    const auto [known, is_first] = packages_.try_emplace(package, false);
    if (is_first && !relative.empty() && files_.is_folder(package)) {
        known->second = !files_.is_installed(package);
        if (known->second && !is_loaded(path::join(package, "__init__.py"))) {
            std::ranges::copy(code_in(package, languages::python, files_),
                              std::back_inserter(rules_));
        }
    }
    const auto file = path::join(start, relative + ".py");
    if ((known->second || !path::has_folder(relative)) && is_new(file) && !is_loaded(file) &&
        files_.is_file(file)) {
        rules_.push_back({file, "", Role::part});
    }
}

void Belongings::take_embed(const std::string& folder, const std::string& pattern) try {
    auto rule = parse_rule(pattern, folder, files_.disk());
    rule.role = Role::part;
    if (files_.is_folder(rule.base)) {
        constexpr std::string_view all_beneath = "**/*";
        rule.glob = rule.glob.empty()
                        ? std::string(all_beneath)
                        : "{" + rule.glob + "," + path::join(rule.glob, all_beneath) + "}";
    }
    expand_braces(rule.glob);
    if (!files_.is_shared(rule.base)) {
        add(rules_, rule);
    }
} catch (const Error&) {
    return;  // the compiler will have its own word on it
}

/// Its path may be put together from several strings, so any file of that name in the code counts.
void Belongings::take_load(const std::string& folder, const std::string& name) {
    take_named(folder, name);
    const auto last = path::name(name);
    if (files_.is_file(path::resolve(folder, name))) {
        return;
    }
    for (auto rule : selection_.rules()) {
        if (rule.role == Role::code && !rule.glob.empty() && path::is_within(folder, rule.base) &&
            last == name && !has_wildcards(last)) {
            rule.glob = path::join("**", last);
            rule.role = Role::prompt;
            add(rules_, rule);
        }
    }
}

void Belongings::take_mention(const std::string& folder, const std::string& name) {
    if (command::prompt_extensions.has(path::extension(name))) {
        take_named(folder, name);
    } else {
        mentioned_.emplace(path::name(name));
    }
}

void Belongings::take_named(const std::string& folder, const std::string& name) {
    const auto relative = name.substr(path::is_absolute(name) ? 1 : 0);  // as in `dir + "/x.md"`
    Strings starts = import_folders_;
    starts.push_back(folder);
    for (const auto& start : starts) {
        const auto file = path::resolve(start, relative);
        if (is_new(file) && !selection_.covers(file) && files_.is_file(file) &&
            !files_.is_installed(file) && !path::name(file).starts_with("README")) {
            rules_.push_back({file, "", Role::prompt});
        }
    }
}

}  // namespace mcpvisor::watch
