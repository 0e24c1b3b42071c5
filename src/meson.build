sources = []
foreach module : [
    'base',
    'mcp',
    'config',
    'watch',
    'lifecycle',
    'routing',
    'os',
    'telemetry',
    'supervisor',
    'cli',
]
    subdir(module)
endforeach

headers = include_directories('../include')
libraries = [boost, cli11, fmt, libuv, nlohmann_json, tomlplusplus, xxhash, dependency('threads')]
core = declare_dependency(
    link_with: static_library('core', sources, include_directories: headers, dependencies: libraries),
    include_directories: headers,
    dependencies: libraries,
)
