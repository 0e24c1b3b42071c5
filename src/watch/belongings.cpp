#include "belongings.hpp"

#include <algorithm>

#include "glob.hpp"
#include "layout.hpp"
#include "mcpvisor/base/error.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_names = 4096;

void remember(UsedNames::Set& names, std::string_view name) {
    if (names.size() < most_names) {
        names.emplace(name);
    }
}

}  // namespace

void Belongings::read(const std::string& file, std::string_view text, bool is_source) {
    const auto* language = command::language_of(file);
    if (language == nullptr && path::extension(file).empty() &&
        command::interpreter_of(file, files_).ends_with("sh")) {
        language = &languages::shell;
    }
    if (language == nullptr || language == &languages::dotnet ||
        (language->code.empty() && language != &languages::shell)) {
        return;
    }
    const std::string folder(path::parent(file));
    const auto known = rules_.size();
    for (const auto& [kind, name] : references_in(text, *language)) {
        using enum command::Reference::Kind;
        switch (kind) {
        case import: take_import(folder, name, path::extension(file)); break;
        case module: take_module(folder, name); break;
        case embed: take_embed(folder, name); break;
        case load: loads_.emplace_back(folder, name); break;
        case store: remember(names_.stores, path::name(name)); break;
        case mention: take_mention(folder, name); break;
        }
    }
    if (is_source) {
        std::for_each(rules_.begin() + static_cast<std::ptrdiff_t>(known), rules_.end(),
                      [](Rule& rule) { rule.role = Role::source; });
    }
}

std::vector<Rule> Belongings::rules() && {
    for (const auto& [folder, name] : loads_) {
        if (!names_.mentioned.contains(path::name(name)) &&
            !names_.stores.contains(path::name(name))) {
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
    if (!name.starts_with('@')) {
        find_import(path::resolve(folder, name), ending, true);
        return;
    }
    for (const auto& start : import_folders_) {  // by a common habit, `@/` is one of those
        find_import(path::resolve(start, name.substr(2)), ending, false);
    }
}

void Belongings::find_import(const std::string& place, std::string_view ending, bool may_appear) {
    if (!is_new(place) || is_loaded(place)) {
        return;
    }
    // An extension may be left out, and TypeScript takes x.ts for x.js.
    const auto stem = place.ends_with(".js") ? place.substr(0, place.size() - 3) : place;
    Strings choices{place, stem + std::string(ending),
                    path::join(place, "index") + std::string(ending), stem + ".js", stem + ".json"};
    const auto found =
        std::ranges::find_if(choices, [&](const auto& file) { return files_.is_file(file); });
    if (found != choices.end()) {
        choices = {*found};
    } else {
        // An import is often written before its file is.
        choices.resize(may_appear ? 2 : 0);
    }
    for (const auto& file : choices) {
        if (!path::extension(file).empty() && !is_loaded(file) && !files_.is_installed(file)) {
            add(rules_, {file, "", Role::part});
        }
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
    remember(names_.modules, name);
    for (const auto& start : import_folders_) {
        find_module(start, name);
    }
}

void Belongings::place_modules() {
    for (const auto& name : names_.modules) {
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
            for (const auto& rule : code_in(package, languages::python, files_)) {
                rules_.insert(rules_.end(), {rule, prompts_in(package)});
            }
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
        if (rule.role <= Role::staged && rule.role != Role::given && !rule.glob.empty() &&
            path::is_within(folder, rule.base) && last == name && !has_wildcards(last)) {
            rule.glob = path::join("**", last);
            rule.role = Role::prompt;
            add(rules_, rule);
        }
    }
}

void Belongings::take_mention(const std::string& folder, const std::string& name) {
    const auto extension = path::extension(name);
    if (command::prompt_extensions.has(extension) || command::settings_extensions.has(extension) ||
        path::name(name).starts_with(".env")) {
        take_named(folder, name);
    } else if (path::name(name) != "package.json") {
        remember(names_.mentioned, path::name(name));
    }
}

void Belongings::take_named(const std::string& folder, const std::string& name) {
    const auto relative = name.substr(path::is_absolute(name) ? 1 : 0);  // as in `dir + "/x.md"`
    Strings starts = import_folders_;
    starts.push_back(folder);
    for (const auto& start : starts) {
        const auto file = path::resolve(start, relative);
        if (is_new(file) && !selection_.covers(file) && files_.is_file(file) &&
            !files_.is_installed(file) && !documents.has(path::name(file))) {
            rules_.push_back({file, "", Role::prompt});
        }
    }
}

}  // namespace mcpvisor::watch
