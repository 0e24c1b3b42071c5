sources += files(
    'connect.cpp',
    'daemon.cpp',
    'foreground.cpp',
    'lister.cpp',
    'one_off.cpp',
    'program_trials.cpp',
    'rpc.cpp',
    'standalone.cpp',
    'stdio_client.cpp',
)
