#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    mcpvisor::fuzz::FUZZ_TARGET({data, size});
    return 0;
}
