# shellcheck shell=bash
# Part of ./dev: configuring the build folders.

# configure FOLDER OPTION...: does nothing if FOLDER already has these options.
configure() {
    local folder=$1 again=()
    if [[ -e $folder/build.ninja ]]; then
        [[ $(cat "$folder/dev-options" 2>/dev/null) != "$*" ]] || return 0
        again=(--reconfigure)
    fi
    meson setup "${again[@]}" "$@" && echo "$*" >"$folder/dev-options"
}

# Warnings are errors on the compiler that CI uses, so lint needs no build of its own there.
# Another compiler's new warnings shouldn't cost a user the binary.
configure_release() {
    local werror=false
    [[ $("${CXX:-c++}" --version) != *'(Debian 12.'* ]] || werror=true
    configure build -Dwerror=$werror -Dprefer_static=true
}

# configure_sanitized REPORTS: every process of this build writes its reports into REPORTS.
configure_sanitized() {
    # Linked in, because MCP clients strip ASAN_OPTIONS from a server's environment.
    "${CXX:-c++}" -x c++ -c -fPIC -o build-asan/defaults.o - <<TEXT
extern "C" const char* __asan_default_options() { return "log_path='$1/asan':handle_abort=1"; }
extern "C" const char* __ubsan_default_options() { return "log_path='$1/ubsan':print_stacktrace=1"; }
TEXT
    # Static, because g++'s shared UBSan ignores log_path beside ASan.
    configure build-asan -Db_sanitize=address,undefined -Doptimization=0 -Ddebug=false \
        -Dcpp_args='-g1 -D_GLIBCXX_ASSERTIONS' \
        -Dcpp_link_args="-static-libasan -static-libubsan '$PWD/build-asan/defaults.o'"
}
