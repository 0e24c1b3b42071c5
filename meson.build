project(
    'mcpvisor',
    'cpp',
    version: '0.1.0',
    license: 'MIT',
    meson_version: '>= 1.0',
    default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

add_project_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wnon-virtual-dtor',
    '-Wno-restrict',  # g++ 12 sees an overlap that isn't there in "text" + std::string
    '-DMCPVISOR_VERSION="@0@"'.format(meson.project_version()),
    language: 'cpp',
)

# System packages come first; subprojects/ stands in for one that is missing. Boost has no wrap.
boost = dependency('boost', version: '>= 1.81', include_type: 'system')
cli11 = dependency('CLI11', include_type: 'system')
fmt = dependency('fmt', version: '>= 9', include_type: 'system')
libuv = dependency('libuv', version: '>= 1.44', include_type: 'system')
nlohmann_json = dependency('nlohmann_json', version: '>= 3.11', include_type: 'system')
# Its headers alone: Debian has no static library of it.
tomlplusplus = dependency(
    'tomlplusplus',
    version: '>= 3.3',
    include_type: 'system',
).partial_dependency(compile_args: true, includes: true)
xxhash = dependency('libxxhash', version: '>= 0.8', include_type: 'system')

subdir('src')
mcpvisor = executable('mcpvisor', 'src/cli/main.cpp', dependencies: core, install: true)
subdir('man')
subdir('tests')
