# shellcheck shell=bash
# Part of ./dev: building for other machines, each in build-cross/TARGET.

build_linux_arm64() {
    local folder=build-cross/linux-arm64 root=$PWD/build-cross/linux-arm64/sysroot
    want_build_tools
    packages+=(g++-aarch64-linux-gnu)
    install_packages
    # Headers come from this machine, on whose include path Debian's cross compiler ends.
    unpack_debian arm64 "$root" download lib{uv1,edit,bsd,md,ncurses,xxhash,fmt,tomlplusplus}-dev \
        nlohmann-json3-dev
    cat >$folder/cross.ini <<TEXT
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$root'
pkg_config_libdir = '$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig'
[built-in options]
cpp_link_args = ['-L$root/usr/lib/aarch64-linux-gnu']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
TEXT
    configure $folder --cross-file $folder/cross.ini -Dwerror=true
    ninja -C $folder
}

# Boots Debian's kernel with all its files in memory and no network, and runs tests/dev/guest.
test_linux_arm64() {
    local folder=build-cross/linux-arm64
    local guest=$folder/guest
    packages+=(qemu-system-arm cpio)
    install_packages
    unpack_kernel arm64 $folder/kernel linux-image-arm64
    unpack_debian arm64 $guest install --download-only --yes \
        python3-pytest bash dash coreutils findutils grep util-linux mount
    /usr/bin/python3 -m compileall -q $guest/usr/lib/python3* >/dev/null || true # to spare the emulator
    rm -rf $guest/mcpvisor
    mkdir -p $guest/{proc,sys,dev,tmp} $guest/mcpvisor/tests
    cp -r tests/{e2e,fixtures} $guest/mcpvisor/tests
    cp $folder/mcpvisor $guest/mcpvisor
    cp tests/dev/guest $guest/init
    (cd $guest && find . | cpio --create --quiet --format newc --owner 0:0) >$folder/initrd
    say "Running the tests of trees and reloads under qemu-system"
    timeout 1h qemu-system-aarch64 -machine virt -cpu cortex-a72 -smp 2 -m 2G -nic none \
        -display none -serial stdio -no-reboot -kernel $folder/kernel/boot/vmlinuz-* \
        -initrd $folder/initrd -append 'quiet panic=-1' </dev/null | tee $folder/guest.log
    grep --quiet '^The guest passed' $folder/guest.log || die "the tests failed on arm64"
}

# build_libuv_for_macos FOLDER COMPILER: from Debian's source, as it has no package for macOS.
build_libuv_for_macos() (
    local sources=$1/libuv
    [[ ! -e $1/libuv.a ]] || exit 0
    say "Building libuv for macOS"
    rm -rf "$sources" && mkdir -p "$sources"/lists/partial && cd "$sources" || exit
    # shellcheck disable=SC2016  # Those are apt's fields.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' | grep -v security | sort --unique >sources.list # only upstream's is used
    local apt=(apt-get --quiet=2 -o "Dir::State=$sources" -o "Dir::Cache=$sources"
        -o "Dir::Etc::SourceList=$sources/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o APT::Sandbox::User=root)
    "${apt[@]}" update
    "${apt[@]}" source --download-only libuv1
    tar --extract --file libuv1_*.orig.tar.?z --strip-components 1
    # The files and definitions that its CMakeLists.txt has for Darwin.
    "$2" -x c -O2 -w -c -Iinclude -Isrc -D_DARWIN_UNLIMITED_SELECT=1 -D_DARWIN_USE_64_BIT_INODE=1 \
        src/*.c src/unix/{async,core,dl,fs,getaddrinfo,getnameinfo,loop,loop-watcher,pipe,poll}.c \
        src/unix/{process,random-devurandom,random-getentropy,signal,stream,tcp,thread,tty,udp}.c \
        src/unix/{proctitle,bsd-ifaddrs,kqueue,darwin,darwin-proctitle,fsevents}.c
    zig ar rcs "$1/libuv.a" ./*.o
)

# Zig is a clang that comes with the headers of macOS.
readonly macos_tools=$PWD/build-cross/macos-arm64/dependencies/tools

install_macos_tools() {
    install_conda "$macos_tools" zig=0.15.2 meson ninja pkg-config
}

# With conda-forge's newest headers, which are what Homebrew has too.
build_macos_arm64() {
    local folder=build-cross/macos-arm64 name
    local own=$PWD/$folder/dependencies
    local PATH=$macos_tools/bin:$PATH
    install_macos_tools
    install_conda "$own/headers" libboost-headers fmt nlohmann_json tomlplusplus utfcpp doctest xxhash
    CONDA_OVERRIDE_OSX=13 install_conda "$own/libedit" --platform osx-arm64 libedit
    for name in cc c++; do
        # Its linker doesn't know the flag that Meson gives it with -Dwerror.
        cat >"$own/$name" <<TEXT
#!/bin/sh
for word; do shift; [ "\$word" = -Wl,--fatal-warnings ] || set -- "\$@" "\$word"; done
exec zig $name -target aarch64-macos.13.0 "\$@"
TEXT
        chmod +x "$own/$name"
    done
    build_libuv_for_macos "$own" "$own/cc"

    # describe PACKAGE VERSION COMPILER-FLAGS [LINKER-FLAGS]
    describe() {
        printf 'Name: %s\nDescription: -\nVersion: %s\nCflags: %s\nLibs: %s\n' \
            "$1" "$2" "$3" "${4:-}" >"$own/$1.pc"
    }
    for name in fmt nlohmann_json tomlplusplus doctest xxhash; do
        describe "${name/xx/libxx}" "$(basename "$own/headers/conda-meta/$name"-* | cut -d- -f2)" \
            -DXXH_INLINE_ALL
    done
    describe libuv 1.44 "-I$own/libuv/include" "$own/libuv.a"
    describe libedit 3.1 "-I$own/libedit/include" "$own/libedit/lib/libedit.dylib"
    cat >$folder/cross.ini <<TEXT
[binaries]
cpp = '$own/c++'
ar = ['zig', 'ar']
pkg-config = 'pkg-config'
[properties]
pkg_config_libdir = '$own'
[built-in options]
cpp_args = ['-isystem', '$own/headers/include']
[host_machine]
system = 'darwin'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
TEXT
    configure $folder --cross-file $folder/cross.ini -Dwerror=true
    ninja -C $folder -k 0 mcpvisor tests/unit_tests tests/simulation
    say "Linked $folder/mcpvisor, which nothing here can run"
}
