#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "backups.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::adopt {

/// The record of every file that has a prefix of ours. Unlike backups, it holds no secret and so
/// need never be deleted. Each file has a note of its own, so that adopts may run at once.
class AdoptedFiles {
public:
    explicit AdoptedFiles(std::string state_folder) : state_folder_(std::move(state_folder)) {}

    /// The first is where new ones go. Throws if there is no home.
    static std::vector<AdoptedFiles> all(const Environment& environment) {
        const auto folders = io::state_folders_in_use(environment);
        return {folders.begin(), folders.end()};
    }

    /// The one that knows of this file, or else the first.
    static AdoptedFiles of(const std::string& file, const Environment& environment) {
        const auto records = all(environment);
        const auto found = std::ranges::find_if(records, [&](const AdoptedFiles& record) {
            return record.has(file) || io::status_of(Backups(record.state_folder(), file).left());
        });
        return found == records.end() ? records.front() : *found;
    }

    const std::string& state_folder() const { return state_folder_; }
    bool has(const std::string& file) const {
        return static_cast<bool>(io::status_of(note_of(io::real_disk().real_path(file))));
    }
    std::string folder() const { return path::join(state_folder_, "adopted"); }

    /// With those that only their backups tell of, as earlier releases kept no record. They need
    /// not exist any more.
    Strings list() const {
        Strings files;
        for (const auto& name : io::list_folder(folder())) {
            const auto file = io::read_file(path::join(folder(), name), longest_path).value_or("");
            if (path::is_absolute(file) && path::name(note_of(file)) == name) {
                files.push_back(file);
            }
        }
        for (const auto& file : Backups::files_in(state_folder_)) {
            if (!includes(files, file) && !Backups(state_folder_, file).is_undone()) {
                files.push_back(file);
            }
        }
        std::ranges::sort(files);
        return files;
    }

    /// Call it before the file changes. Throws if it can't be noted.
    void add(const std::string& file) const {
        const auto real = io::real_disk().real_path(file);
        auto error = io::make_folders(folder());
        if (!error && !has(real)) {
            io::Draft draft(note_of(real));
            draft.write(real);
            draft.sync();
            error = draft.commit();
        }
        if (error) {
            io::throw_failure("keep a record in " + folder(), error);
        }
    }

    void remove(const std::string& file) const {
        io::remove_file(note_of(io::real_disk().real_path(file)));
    }

    /// Removes every note and backup, but those of the files that are `kept`.
    void clear(const Strings& kept) const {
        Backups::clear(state_folder_, kept);
        for (const auto& name : io::list_folder(folder())) {
            const auto note = path::join(folder(), name);
            if (parse_digest(name.substr(0, name.find('.'))) &&
                !includes(kept, io::read_file(note, longest_path).value_or(""))) {
                io::remove_file(note);
            }
        }
        io::remove_folder(folder());
    }

private:
    static constexpr std::size_t longest_path = 64 * kib;

    std::string note_of(const std::string& file) const {
        return path::join(folder(), to_string(digest_of(file)));
    }

    std::string state_folder_;
};

}  // namespace mcpvisor::adopt
