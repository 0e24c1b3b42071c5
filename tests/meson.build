# Debian's has no pkg-config file.
doctest = dependency(
    'doctest',
    include_type: 'system',
    required: not compiler.has_header('doctest/doctest.h'),
)
# Under clang 22 and later it names tests by their lines, which collide within a unit.
if doctest.found() and doctest.version().version_compare('>= 2.5')
    doctest = declare_dependency(dependencies: doctest, compile_args: '-DDOCTEST_COUNTER=__COUNTER__')
endif
# To clang 22, __COUNTER__ is an extension.
doctest = declare_dependency(
    dependencies: doctest,
    compile_args: compiler.get_supported_arguments('-Wno-c2y-extensions'),
)

# Apart from the tests' one unit, where the analyser would go astray in doctest's implementation.
unit_main = static_library(
    'unit_main',
    'unit/main.cpp',
    dependencies: doctest,
    override_options: ['optimization=0'],
    build_by_default: false,
)

# The unit tests call these. In fuzz/run's build, each is also a program of libFuzzer's.
fuzz_sources = []
foreach target : ['config', 'control', 'http', 'scanner']
    source = files('fuzz' / target + '.cpp')
    fuzz_sources += source
    if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
        executable(
            'fuzz-' + target,
            source + files('fuzz/entry.cpp'),
            cpp_args: '-DFUZZ_TARGET=check_' + target,
            include_directories: '../src',
            link_args: '-fsanitize=fuzzer',
            dependencies: core,
        )
    endif
endforeach
fuzz_targets = static_library(
    'fuzz_targets',
    fuzz_sources + files('fuzz/entry.cpp'),
    cpp_args: '-DFUZZ_TARGET=check_scanner',
    include_directories: '../src',
    dependencies: core,
    override_options: as_one_unit + ['optimization=0'],
    build_by_default: false,
)

# Unoptimised, because doctest's macros take far longer to optimise than to run. They reach a
# module's own headers as "MODULE/NAME.hpp".
unit_areas = []
foreach area : ['base', 'command', 'config', 'adopt', 'doctor', 'watch', 'relay', 'edge']
    sources = []
    subdir('unit' / area)
    unit_areas += static_library(
        'unit_' + area,
        sources,
        cpp_args: '-DMCPVISOR_FUZZ_SEEDS="@0@"'.format(meson.current_source_dir() / 'fuzz/seeds'),
        include_directories: ['unit', '../src'],
        dependencies: [core, doctest],
        override_options: as_one_unit + ['optimization=0'],
        build_by_default: false,
    )
endforeach

# ./dev test runs this and the simulation; as Meson tests they would be part of every build.
executable(
    'unit_tests',
    link_with: fuzz_targets,
    link_whole: [unit_main, unit_areas],
    dependencies: core,
    build_by_default: false,
)

subdir('portable')

subdir('sim')
executable(
    'simulation',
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
