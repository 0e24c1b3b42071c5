#pragma once

namespace mcpvisor {

/// The base of an object whose address others hold: it is neither copied nor moved.
class Pinned {
public:
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;

protected:
    Pinned() = default;
    ~Pinned() = default;
};

}  // namespace mcpvisor
