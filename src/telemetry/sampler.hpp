#pragma once

#include <charconv>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/trace_context.hpp"

namespace mcpvisor::telemetry {

/// Which traces are kept, by OTEL_TRACES_SAMPLER. An unknown value counts as none.
class Sampler {
public:
    explicit Sampler(const Environment& environment) {
        const auto name = lowercase(variable(environment, "OTEL_TRACES_SAMPLER"));
        follows_parent_ = !includes({"always_on", "always_off", "traceidratio"}, name);
        if (name.ends_with("always_off")) {
            ratio_ = 0;
        } else if (name.ends_with("traceidratio")) {
            const auto given = variable(environment, "OTEL_TRACES_SAMPLER_ARG");
            std::from_chars(given.begin(), given.end(), ratio_);
            ratio_ = ratio_ >= 0 ? ratio_ : 1;
        }
    }

    bool samples(const TraceContext& context, bool has_parent) const {
        if (has_parent && follows_parent_) {
            return context.is_sampled;
        }
        // W3C has the last 56 bits of a trace's id random.
        constexpr std::uint64_t range = std::uint64_t{1} << 56U;
        return ratio_ >= 1 ||
               static_cast<double>(context.trace[1] % range) < ratio_ * static_cast<double>(range);
    }

private:
    bool follows_parent_;
    double ratio_ = 1;
};

}  // namespace mcpvisor::telemetry
