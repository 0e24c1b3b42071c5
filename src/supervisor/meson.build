sources += files(
    'build.cpp',
    'catalog.cpp',
    'config_files.cpp',
    'instance.cpp',
    'launch.cpp',
    'server.cpp',
    'session.cpp',
    'sources.cpp',
    'stream_client.cpp',
    'supervisor.cpp',
    'watcher.cpp',
)
