project(
    'mcpvisor',
    'cpp',
    version: '0.2.0',
    license: 'MIT',
    meson_version: '>= 1.0',
    default_options: [
        'cpp_std=c++20',
        'warning_level=3',
        'optimization=2',
        'debug=false',
        'prefer_static=true',
    ],
)

compiler = meson.get_compiler('cpp')
add_project_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wnon-virtual-dtor',
    compiler.get_supported_arguments(
        '-Wno-restrict',  # g++ 12 sees an overlap that isn't there in "text" + std::string
        '-Wno-dangling-reference',  # later ones suspect any function that is given a temporary
    ),
    '-ffunction-sections',
    '-fdata-sections',
    '-DMCPVISOR_VERSION="@0@"'.format(meson.project_version()),
    language: 'cpp',
)

is_linux = host_machine.system() == 'linux'
if is_linux  # or g++ inlines nothing that has external linkage
    add_project_arguments('-fno-semantic-interposition', language: 'cpp')
endif
back_end = get_option('platform')
if back_end == 'auto'
    back_end = is_linux ? 'native' : 'portable'
endif
if host_machine.system() == 'darwin' and back_end == 'portable'
    # The names that POSIX gives to a file's times.
    add_project_arguments('-Dst_mtim=st_mtimespec', '-Dst_ctim=st_ctimespec', language: 'cpp')
elif not is_linux
    error('There is no @0@ back end for @1@.'.format(back_end, host_machine.system()))
endif
summary('back end', back_end)

# System packages come first; subprojects/ stands in for one that is missing. Boost has no wrap.
# Newer Mesons don't find a Boost that is only headers, though that is all we need.
boost = dependency('boost', include_type: 'system', required: false)
assert(
    compiler.compiles(
        '#include <boost/version.hpp>\nstatic_assert(BOOST_VERSION >= 108100);',
        dependencies: boost,
        name: 'Boost 1.81',
    ),
    'The headers of Boost 1.81 or later are needed.',
)
nlohmann_json = dependency('nlohmann_json', version: '>= 3.11', include_type: 'system')
# Debian has no static library of these two.
fmt = dependency('fmt', version: '>= 9', include_type: 'system', static: false)
if fmt.version().version_compare('>= 12.2')  # whose core.h has fmt::format only on request
    add_project_arguments('-DFMT_DEPRECATED_HEAVY_CORE', language: 'cpp')
endif
if get_option('prefer_static')
    fmt_headers = fmt.partial_dependency(compile_args: true, includes: true).as_system()
    fmt = declare_dependency(
        link_with: static_library('fmt', 'src/packaging/static_fmt.cpp', dependencies: fmt_headers),
        dependencies: fmt_headers,
    )
endif
tomlplusplus = dependency(
    'tomlplusplus',
    version: '>= 3.3',
    include_type: 'system',
    static: false,
).partial_dependency(compile_args: true, includes: true).as_system()
# utfcpp has no pkg-config file.
if compiler.has_header('utf8.h')
    utfcpp = declare_dependency()
else
    utfcpp = dependency('utf8cpp', include_type: 'system')
endif

# A static binary starts in half the time and takes half the memory. -Dprefer_static=false, a
# sanitizer or a missing archive gives one that uses shared libraries.
is_static = is_linux and get_option('prefer_static') and get_option('b_sanitize') == 'none'
if is_static
    # A wrap builds an archive of its own, and can't be tried before it is built.
    archive = {'static': true, 'required': false, 'allow_fallback': false}
    archives = [
        dependency('libedit', kwargs: archive),
        dependency('libuv-static', 'libuv', kwargs: archive),
        dependency('libxxhash', kwargs: archive),
    ]
    is_static = compiler.links(
        '#include <string>\nint main() { return std::stoi("0"); }',
        args: ['-fPIE', '-static-pie'],
        dependencies: archives,
        name: 'a static binary',
    )
endif
summary('static binary', is_static, bool_yn: true)

libedit = dependency('libedit', include_type: 'system', static: is_static)
libuv = dependency(
    is_static ? ['libuv-static', 'libuv'] : 'libuv',
    version: '>= 1.44',
    include_type: 'system',
    static: is_static,
)
xxhash = dependency('libxxhash', version: '>= 0.8', include_type: 'system', static: is_static)

layout = meson.project_source_root() / 'src/packaging/rare.ld'
# Relocations are read whole at each start. glibc takes them packed from 2.36.
has_relr = compiler.has_header_symbol('elf.h', 'DT_RELR')
static_link_args = ['-static-pie'] + compiler.get_supported_link_arguments(
    has_relr ? ['-Wl,-z,pack-relative-relocs'] : [],
)
if compiler.get_linker_id() == 'ld.bfd'
    static_link_args += '-Wl,-T,' + layout
endif

link_args = [is_linux ? '-Wl,--gc-sections' : '-Wl,-dead_strip']
link_args += is_static ? static_link_args : []

subdir('src')
main = files('src/cli/main.cpp')
mcpvisor = executable(
    'mcpvisor',
    main,
    dependencies: core,
    pie: true,
    link_args: link_args,
    link_depends: layout,
    install: true,
)
subdir('man')
subdir('src/packaging')
subdir('tests')
