#include "mcpvisor/watch/snapshot.hpp"

#include <algorithm>
#include <set>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {

class Snapshot::Walk {
public:
    Walk(Snapshot& snapshot, const Selection& selection, FileSystem& file_system,
         const Reader& reader)
        : files_(snapshot.files_),
          content_(snapshot.content_),
          scan_(++snapshot.scans_),
          selection_(selection),
          file_system_(file_system),
          reader_(reader) {}

    void revisit(const std::string& path) {
        const bool is_deep = !selection_.leads_to_base(path);
        if (is_deep && selection_.enters(path)) {
            note_ancestors(path);
        }
        if (!is_deep || !is_foreign(std::string(path::parent(path)))) {
            visit(path);
        }
        ancestors_.clear();
        forget_unseen(path);
    }

    std::vector<Finding> findings;

private:
    void note_ancestors(std::string_view path) {
        while (!path::is_root(path)) {
            path = path::parent(path);
            if (const auto node = file_system_.inspect(std::string(path))) {
                ancestors_.insert(node->identity);
            }
        }
    }

    /// Another checkout inside the project holds code that the server doesn't run.
    bool is_foreign(const std::string& folder) {
        return !selection_.enters(folder, Role::given) && !selection_.leads_to_base(folder) &&
               file_system_.is_checkout(folder);
    }

    void visit(const std::string& path) {
        const auto role = selection_.role_of(path);
        if (!role && !selection_.enters(path) && !selection_.leads_to_base(path)) {
            return;
        }
        const auto node = file_system_.inspect(path);
        if (!node) {
            return;
        }
        if (!node->is_folder) {
            if (role) {
                read_file(path, *node, *role);
            }
        } else if (!selection_.enters(path)) {
            pass_through(path);
        } else if (!is_foreign(path) &&
                   ancestors_.insert(node->identity).second) {  // or a link leads in a circle
            file_system_.watch_folder(path, Interest::contents);
            for (const auto& name : file_system_.list(path)) {
                visit(path::join(path, name));
            }
            ancestors_.erase(node->identity);
        }
    }

    /// A folder above the watched ones. It may be as busy as /tmp, so we ask to hear no more of it
    /// than we must.
    void pass_through(const std::string& folder) {
        std::set<std::string> steps;
        for (const Rule& rule : selection_.rules()) {
            if (rule.base != folder && path::is_within(rule.base, folder)) {
                steps.insert(
                    path::join(folder, path::first_step(path::relative(rule.base, folder))));
            }
        }
        for (const auto& step : steps) {
            const bool is_last = selection_.has_base(step);
            const auto node = file_system_.inspect(step);
            auto interest = Interest::itself;
            if (is_last && !(node && node->is_folder)) {
                interest = Interest::contents;
            } else if (is_last || !node || node->is_link || !node->is_folder) {
                interest = Interest::names;
            }
            file_system_.watch_folder(folder, interest);
            visit(step);
            if (interest == Interest::itself && !file_system_.inspect(step)) {  // gone meanwhile
                file_system_.watch_folder(folder, Interest::names);
                visit(step);
            }
        }
    }

    void read_file(const std::string& path, FileSystem::Node node, Role role) {
        if (node.is_link) {
            file_system_.watch_target(path);
        } else if (selection_.has_base(path)) {
            file_system_.watch_folder(std::string(path::parent(path)), Interest::contents);
        }
        const auto found = files_.find(path);
        File* const known = found == files_.end() ? nullptr : &found->second;
        const bool seems_same = known != nullptr && node.stamp && node.stamp == known->stamp;
        if (seems_same && !known->is_fresh && !node.is_link && known->role == role) {
            known->last_scan = scan_;
            return;
        }
        const auto failures = file_system_.unreadable.size();
        const auto content = file_system_.hash(path);
        const bool has_failed = file_system_.unreadable.size() > failures;
        if (!content || (has_failed && seems_same)) {
            return;
        }
        if (!seems_same || content != known->content) {
            findings.push_back({path,
                                known != nullptr ? std::optional(known->content) : std::nullopt,
                                content, node.written, role, node.touched});
            if (reader_ && findings.back().before != content) {
                reader_(findings.back(), file_system_.text);
            }
        }
        content_ ^= known != nullptr ? share_of(path, *known) : 0;
        content_ ^= share_of(
            path, files_[path] = {*content, node.stamp, scan_, role, node.is_fresh || has_failed});
    }

    std::uint64_t share_of(const std::string& path, const File& file) const {
        const auto name = path::relative(path, selection_.cwd());
        return file.role < Role::source ? static_cast<std::uint64_t>(digest_of(name, file.content))
                                        : 0;
    }

    void forget_unseen(const std::string& path) {
        for (auto file = files_.lower_bound(path);
             file != files_.end() && file->first.starts_with(path);) {
            const auto holds_it = [&](const std::string& top) {
                return path::is_within(file->first, top);
            };
            if (file->second.last_scan != scan_ && holds_it(path) &&
                std::ranges::none_of(file_system_.unreadable, holds_it)) {
                findings.push_back({file->first, file->second.content, {}, {}, file->second.role});
                content_ ^= share_of(file->first, file->second);
                file = files_.erase(file);
            } else {
                ++file;
            }
        }
    }

    std::map<std::string, File, std::less<>>& files_;
    std::uint64_t& content_;
    std::uint64_t scan_;
    const Selection& selection_;
    FileSystem& file_system_;
    const Reader& reader_;
    std::set<Digest> ancestors_;
};

std::vector<Finding> Snapshot::scan(const Strings& paths, const Selection& selection,
                                    FileSystem& file_system, const Reader& reader) {
    std::set<std::string_view> wanted;
    for (const std::string_view path : paths) {
        // When a folder on the way comes or goes, those above it need watching in another way.
        const bool is_on_the_way = selection.leads_to_base(path) && !selection.has_base(path);
        wanted.insert(is_on_the_way ? path::top : path);
    }
    const auto is_beneath_another = [&](std::string_view path) {
        while (!path::is_root(path)) {
            path = path::parent(path);
            if (wanted.contains(path)) {
                return true;
            }
        }
        return false;
    };
    Walk walk(*this, selection, file_system, reader);
    for (const auto path : wanted) {
        if (!is_beneath_another(path)) {
            walk.revisit(std::string(path));
        }
    }
    return std::move(walk.findings);
}

}  // namespace mcpvisor::watch
