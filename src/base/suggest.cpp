#include "mcpvisor/base/suggest.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace mcpvisor {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t slips_between(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    auto old = older;
    auto row = older;
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> closest(std::string_view word, const Strings& candidates) {
    const auto lower = lowercase(word);
    std::optional<std::string> best;
    auto too_many = std::min<std::size_t>(word.size() / 3, 3) + 1;
    for (const auto& candidate : candidates) {
        const auto gap =
            std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
        const auto slips = gap < too_many ? slips_between(lower, lowercase(candidate)) : gap;
        if (slips < too_many) {
            too_many = slips;
            best = candidate;
        }
    }
    return best;
}

}  // namespace mcpvisor
