#include "mcpvisor/io/files.hpp"

#include <doctest/doctest.h>
#include <unistd.h>
#include <utime.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/lock.hpp"

namespace {

using namespace mcpvisor;

struct ScratchFile {
    io::ScratchFolder folder{io::own_environment()};
    std::string file = path::join(folder.path(), "file");

    std::string content() const { return io::read_file(file, 100).value_or("nothing"); }
    std::size_t count() const { return io::list_folder(folder.path()).size(); }
};

TEST_CASE_FIXTURE(ScratchFile, "a draft changes its file only when it is committed") {
    REQUIRE(!io::replace_private_file(file, "old"));
    {
        io::Draft dropped(file);
        dropped.write("dropped");
        CHECK(!dropped.error());
        CHECK(count() == 2);
    }
    CHECK(content() == "old");
    CHECK(count() == 1);

    io::Draft draft(file);
    draft.write("new");
    draft.sync();
    CHECK(!draft.commit());
    CHECK(content() == "new");
    CHECK(count() == 1);
    CHECK(io::status_of(file).permissions == 0600);
}

TEST_CASE_FIXTURE(ScratchFile, "a draft that has failed is never committed") {
    REQUIRE(!io::replace_private_file(file, "old"));
    io::Draft draft(file);
    CHECK(draft.copy_owner(io::Fd()) == std::errc::bad_file_descriptor);
    draft.write("new");
    CHECK(draft.commit() == std::errc::bad_file_descriptor);
    CHECK(content() == "old");
}

TEST_CASE_FIXTURE(ScratchFile, "of two drafts that must replace nothing, the first stays") {
    for (const auto* text : {"first", "second"}) {
        io::Draft draft(file);
        draft.write(text);
        CHECK(!draft.commit_unless_present());
    }
    CHECK(content() == "first");
    CHECK(count() == 1);
}

TEST_CASE_FIXTURE(ScratchFile, "a draft of fixed name clears what a killed writer has left") {
    REQUIRE(!io::write_users_file(path::join(folder.path(), ".file.mcpvisor-tmp"), "half"));
    io::Draft draft(file, io::Draft::Name::fixed);
    draft.write("new");
    CHECK(!draft.commit());
    CHECK(content() == "new");
    CHECK(count() == 1);
}

TEST_CASE_FIXTURE(ScratchFile, "a read tells why it failed") {
    std::error_code error;
    CHECK(!io::read_file(file, 1, error));
    CHECK(error == std::errc::no_such_file_or_directory);
    CHECK(!io::read_file(folder.path(), 1, error));
    CHECK(error == std::errc::is_a_directory);
    REQUIRE(!io::write_users_file(file, "text"));
    CHECK(io::read_file(file, 2, error) == "te");
    CHECK(!error);
    CHECK(io::list_folder(file, error).empty());
    CHECK(error == std::errc::not_a_directory);
}

TEST_CASE_FIXTURE(ScratchFile, "appending follows a link only on request") {
    const auto link = file + ".link";
    REQUIRE(symlink(file.c_str(), link.c_str()) == 0);
    CHECK(!io::append_to_private_file(file, "a"));
    CHECK(io::append_to_private_file(link, "b"));
    CHECK(!io::append_to_private_file(link, "c", io::Links::follow));
    CHECK(content() == "ac");
    CHECK(io::status_of(file).permissions == 0600);
}

TEST_CASE_FIXTURE(ScratchFile, "a scratch folder takes its content along, and follows no link") {
    REQUIRE(!io::write_users_file(file, "stays"));
    {
        const io::ScratchFolder inner({{"TMPDIR", folder.path()}});
        const auto deep = path::join(inner.path(), "a/b");
        REQUIRE(!io::make_folders(deep));
        REQUIRE(symlink(folder.path().c_str(), path::join(deep, "link").c_str()) == 0);
    }
    CHECK(content() == "stays");
    CHECK(count() == 1);
}

TEST_CASE_FIXTURE(ScratchFile, "a file from a far future is not taken for an old one") {
    REQUIRE(!io::write_users_file(file, ""));
    const utimbuf in_the_year_2400{13'569'465'600, 13'569'465'600};
    REQUIRE(utime(file.c_str(), &in_the_year_2400) == 0);
    CHECK(io::status_of(file).modified > std::chrono::system_clock::now());
}

TEST_CASE_FIXTURE(ScratchFile, "a file that can't be opened gives the number of no descriptor") {
    std::error_code error;
    CHECK(io::open_to_read(file, error).get() == io::Fd().get());
    CHECK(error == std::errc::no_such_file_or_directory);
}

TEST_CASE_FIXTURE(ScratchFile, "a user's file is locked until its descriptor is closed") {
    REQUIRE(!io::write_users_file(file, ""));
    std::error_code error;
    io::Fd first = io::open_to_read(file, error);
    const io::Fd second = io::open_to_read(file, error);
    CHECK(!io::try_lock_users_file(first));
    CHECK(io::try_lock_users_file(second) == std::errc::operation_would_block);
    first = {};
    CHECK(!io::try_lock_users_file(second));
}

}  // namespace
