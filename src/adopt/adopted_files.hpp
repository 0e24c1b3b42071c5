#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "backups.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::adopt {

/// The record of every file that has a prefix of ours. Unlike backups, it holds no secret and so
/// need never be deleted. Each file has a note of its own, so that adopts may run at once.
class AdoptedFiles {
public:
    explicit AdoptedFiles(std::string state_folder) : state_folder_(std::move(state_folder)) {}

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
        if (!error && !io::status_of(note_of(real))) {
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
        io::remove_file(note_of(file));
        io::remove_file(note_of(io::real_disk().real_path(file)));
    }

private:
    static constexpr std::size_t longest_path = 64 * kib;

    std::string note_of(const std::string& file) const {
        return path::join(folder(), to_string(digest_of(file)));
    }

    std::string state_folder_;
};

}  // namespace mcpvisor::adopt
