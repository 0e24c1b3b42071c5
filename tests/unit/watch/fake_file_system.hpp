#pragma once

#include "fake_disk.hpp"
#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::watch {

class FakeFileSystem : public FileSystem {
public:
    testing::FakeDisk disk;
    std::map<std::string, Interest> watched;
    Strings hashed;
    bool has_stamps = false;

    std::optional<Node> inspect(const std::string& path) override {
        const auto kind = disk.kind(path);
        if (kind == Disk::Kind::missing) {
            return std::nullopt;
        }
        const Instant time(Duration(disk.modified(path).value_or(0)));
        return Node{.is_folder = kind == Disk::Kind::folder,
                    .is_link = disk.links.contains(path),
                    .identity = digest_of(disk.real_path(path)),
                    .stamp = has_stamps ? content(path) : std::nullopt,
                    .written = time,
                    .touched = time};
    }
    Strings list(const std::string& folder) override {
        return includes(unreadable, folder) ? Strings{} : disk.list(folder);
    }
    std::optional<Digest> hash(const std::string& file) override {
        hashed.push_back(file);
        text = disk.read(file, std::string::npos).value_or("");
        return content(file);
    }
    void watch_folder(const std::string& folder, Interest interest) override {
        watched[folder] = interest;
    }
    void watch_target(const std::string& link) override { watched[link] = Interest::contents; }

private:
    std::optional<Digest> content(const std::string& file) const {
        const auto whole = disk.read(file, std::string::npos);
        return whole ? std::optional(digest_of(*whole)) : std::nullopt;
    }
};

}  // namespace mcpvisor::watch
