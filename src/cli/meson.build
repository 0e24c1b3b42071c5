sources += files(
    'foreground.cpp',
    'help.cpp',
    'parse.cpp',
    'run.cpp',
    'server_options.cpp',
    'stdio_client.cpp',
)
