# shellcheck shell=bash
# Part of ./dev: running the suites.

# Debian's modules are for this interpreter, which may not be the first on PATH.
python=/usr/bin/python3
[[ $OSTYPE != darwin* ]] || python=build/python/bin/python3
readonly interop=tests/interop

# Each suite is given a build folder, and the JUnit report to write.

suite_unit() {
    # doctest writes to one place at a time, so a failure is run again to be shown.
    "$1/tests/unit_tests" --reporters=junit --out="$2" || { "$1/tests/unit_tests" && false; }
}

# One test, however many seeds. The sanitized build is many times slower.
suite_sim() {
    local seeds=3000
    [[ $1 == build ]] || seeds=200
    "$1/tests/simulation" --seeds $seeds && echo '<testcase name="simulation"/>' >"$2"
}

suite_e2e() {
    MCPVISOR=$PWD/$1/mcpvisor $python -m pytest --quiet -n 4 --junitxml="$2" tests/e2e
}

# The quick part, which is also what a Mac runs: the harness then does without /proc.
suite_portable() {
    MCPVISOR=$PWD/$1/tests/portable/mcpvisor MCPVISOR_TEST_BACK_END=portable MCPVISOR_TEST_PSUTIL=1 \
        $python -m pytest --quiet -n 4 --junitxml="$2" \
        tests/e2e/test_{trees,reload,crashes,leaving,relay,self_test}.py
}

suite_portable-all() {
    MCPVISOR=$PWD/$1/tests/portable/mcpvisor MCPVISOR_TEST_BACK_END=portable \
        $python -m pytest --quiet -n 4 --junitxml="$2" tests/e2e
}

suite_clone() {
    MCPVISOR=$PWD/$1/mcpvisor $python -m pytest --quiet --junitxml="$2" tests/e2e/from_clone.py
}

suite_interop() {
    MCPVISOR=$PWD/$1/mcpvisor node --test --test-concurrency=3 \
        --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=junit --test-reporter-destination="$2" $interop/*.test.js
}

# choose_suites [SUITE]...: sets `suites` and `targets`, and installs what they need.
choose_suites() {
    (($#)) || [[ $OSTYPE != darwin* ]] || set -- unit sim portable
    (($#)) || set -- unit sim e2e portable interop
    suites=("$@")
    targets=(all)
    want_build_tools
    local suite
    for suite; do
        case $suite in
        unit) targets+=(tests/unit_tests) ;;
        sim) targets+=(tests/simulation) ;;
        e2e | portable | portable-all)
            packages+=(python3-{pytest,pytest-xdist,jsonschema,pyte,psutil} zsh fish mandoc git)
            packages+=(strace)
            [[ $suite == e2e ]] || targets+=(tests/portable/mcpvisor)
            ;;
        clone) packages+=(python3-pytest git) ;;
        interop) want_node ;;
        *) bad_usage ;;
        esac
    done
    install_packages
    # Without it, the tests of uvx are skipped.
    if [[ $* == *e2e* ]] && command -v micromamba >/dev/null; then
        install_conda "$PWD/build/uv" uv
        export MCPVISOR_TEST_UV=$PWD/build/uv/bin
    fi
    [[ $* != *interop* ]] || install_node_modules $interop
}

# record REPORT COMMAND...: gives COMMAND the report to write, and adds to `outcomes`, which are the
# arguments of tests/tally.py.
record() {
    local status=0 began=$SECONDS
    rm -f "$1"
    "${@:2}" "$1" || status=$?
    outcomes+=("$1" "$status")
    echo "That took $((SECONDS - began)) s."
}

# run_suites FOLDER: runs them all, even after a failure.
run_suites() {
    ninja -C "$1" "${targets[@]}"
    outcomes=()
    local suite
    for suite in "${suites[@]}"; do
        say "Running the $suite tests"
        record "$1/$suite.xml" "suite_$suite" "$1"
    done
}

# build_and_test FOLDER REPORT
build_and_test() {
    ninja -C "$1" -k 0 mcpvisor tests/unit_tests && suite_unit "$@"
}

conform_to_mcp() {
    local PATH=$PATH
    use_node_22
    install_node_modules tests/conformance
    tests/conformance/run build/mcpvisor
}

# Under Debian's Python, which has the pidfd calls that conda-forge's lacks; so protobuf can't use
# its compiled part.
conform_to_telemetry() {
    local tools=$PWD/build/telemetry-tools modules
    install_conda "$tools" opentelemetry-proto
    command -v promtool >/dev/null || [[ -x $tools/usr/bin/promtool ]] || unpack_promtool "$tools"
    modules=$("$tools/bin/python" -c 'import site; print(site.getsitepackages()[0])')
    PATH=$PATH:$tools/usr/bin PYTHONPATH=tests/e2e:$modules MCPVISOR=$PWD/build/mcpvisor \
        PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python \
        $python -m pytest --quiet tests/conformance/exports.py
}
