doctest = dependency('doctest', include_type: 'system')

# Apart from the tests' one unit, where the analyser would go astray in doctest's implementation.
unit_main = static_library(
    'unit_main',
    'unit/main.cpp',
    dependencies: doctest,
    override_options: ['optimization=0'],
    build_by_default: false,
)

# What fuzz/run builds with libFuzzer. The unit tests call the same targets.
fuzz_targets = static_library(
    'fuzz_targets',
    files('fuzz/config.cpp', 'fuzz/control.cpp', 'fuzz/entry.cpp', 'fuzz/http.cpp', 'fuzz/scanner.cpp'),
    cpp_args: '-DFUZZ_TARGET=check_scanner',
    dependencies: core,
    override_options: as_one_unit + ['optimization=0'],
    build_by_default: false,
)

unit_sources = files(
    'unit/base_test.cpp',
    'unit/config_adoption_test.cpp',
    'unit/config_dialect_test.cpp',
    'unit/config_diff_test.cpp',
    'unit/config_entry_test.cpp',
    'unit/config_load_test.cpp',
    'unit/config_locations_test.cpp',
    'unit/config_syntax_test.cpp',
    'unit/doctor_test.cpp',
    'unit/fuzz_test.cpp',
    'unit/glob_test.cpp',
    'unit/guest_test.cpp',
    'unit/http_test.cpp',
    'unit/inference_test.cpp',
    'unit/inspect_test.cpp',
    'unit/lifecycle_test.cpp',
    'unit/mcp_test.cpp',
    'unit/own_clock_test.cpp',
    'unit/relay_test.cpp',
    'unit/router_test.cpp',
    'unit/selection_test.cpp',
    'unit/settings_test.cpp',
    'unit/sharing_test.cpp',
    'unit/suggest_test.cpp',
    'unit/tracker_test.cpp',
)

# Unoptimised, because doctest's macros take far longer to optimise than to run. ./dev test runs
# both programs; as Meson tests they would be part of every build.
executable(
    'unit',
    unit_sources,
    cpp_args: '-DMCPVISOR_FUZZ_SEEDS="@0@"'.format(meson.current_source_dir() / 'fuzz/seeds'),
    link_with: fuzz_targets,
    link_whole: unit_main,
    dependencies: [core, doctest],
    override_options: as_one_unit + ['optimization=0'],
    build_by_default: false,
)

sim_sources = files(
    'sim/client.cpp',
    'sim/files.cpp',
    'sim/heap.cpp',
    'sim/instance.cpp',
    'sim/main.cpp',
    'sim/process.cpp',
    'sim/scenario.cpp',
    'sim/server.cpp',
    'sim/tasks.cpp',
    'sim/world.cpp',
)

executable(
    'sim',
    sim_sources,
    dependencies: core,
    override_options: as_one_unit,
    build_by_default: false,
)

# Static where the system can, so that the server's launch is near-free, and so that no program
# takes a share of the libraries whose memory is being measured.
bench_link_args = meson.get_compiler('cpp').get_supported_link_arguments('-static')

executable(
    'bench-server',
    'bench/native/server.cpp',
    link_args: bench_link_args,
    override_options: ['optimization=2'],
    build_by_default: false,
)

executable(
    'bench-relay',
    'bench/native/relay.cpp',
    link_args: bench_link_args,
    override_options: ['optimization=2'],
    build_by_default: false,
)

bench_driver_sources = files(
    'bench/native/client.cpp',
    'bench/native/driver.cpp',
    'bench/native/http_link.cpp',
    'bench/native/http_response.cpp',
    'bench/native/pipe_link.cpp',
    'bench/native/workloads.cpp',
)

executable(
    'bench-driver',
    bench_driver_sources,
    link_args: bench_link_args,
    override_options: as_one_unit + ['optimization=2'],
    build_by_default: false,
)
