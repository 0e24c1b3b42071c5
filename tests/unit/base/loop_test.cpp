#include "mcpvisor/io/loop.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <new>
#include <stdexcept>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/stream.hpp"

namespace {

using namespace mcpvisor;

struct FaultyOwner {
    io::Loop loop;
    Strings faults;
    std::unique_ptr<io::FaultBoundary> boundary =
        std::make_unique<io::FaultBoundary>(loop, [this](std::string_view what) {
            faults.emplace_back(what);
            loop.stop();
        });
    io::Scope scope = boundary->scope();
};

void throw_broken() {
    throw std::runtime_error("broken");
}

TEST_CASE_FIXTURE(FaultyOwner, "an exception goes to its boundary, and without one ends the loop") {
    io::Timer timer(scope, throw_broken);
    timer.set_after(1ms);
    loop.run();
    scope.offload([] { throw std::bad_alloc(); }, [] { FAIL("the work has failed"); });
    loop.run();
    CHECK(faults == Strings{"broken", "out of memory"});

    io::Task task(loop, throw_broken);
    task.schedule();
    CHECK_THROWS_WITH(loop.run(), "broken");
}

TEST_CASE_FIXTURE(FaultyOwner, "what a fault's handler throws goes to the boundary around it") {
    const io::FaultBoundary inner(scope, [](std::string_view) { throw_broken(); });
    inner.scope().guard([] { throw std::bad_alloc(); });
    CHECK(faults.empty());
    loop.run();
    CHECK(faults == Strings{"broken"});
}

TEST_CASE_FIXTURE(FaultyOwner, "a callback may destroy its owner and then throw") {
    std::unique_ptr<io::Task> task;
    task = std::make_unique<io::Task>(scope, [&] {
        task.reset();
        boundary.reset();
        loop.stop();
        throw_broken();
    });
    task->schedule();
    CHECK_NOTHROW(loop.run());
    CHECK(faults.empty());
}

TEST_CASE_FIXTURE(FaultyOwner,
                  "a stream whose reader has thrown is its new owner's fault, and reads no more") {
    auto [read_end, write_end] = io::make_pipe();
    int reads = 0;
    io::Stream stream(loop, std::move(read_end), {.data = [&](std::string_view) {
                          ++reads;
                          throw_broken();
                      }});
    stream.set_scope(scope);
    REQUIRE_FALSE(io::write_all(write_end.get(), "one"));
    loop.run();
    REQUIRE_FALSE(io::write_all(write_end.get(), "two"));
    stream.drain();
    CHECK(faults == Strings{"broken"});
    CHECK(reads == 1);
}

}  // namespace
