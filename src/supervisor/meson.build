sources += files(
    'builder.cpp',
    'instance.cpp',
    'journal.cpp',
    'launch.cpp',
    'profile_cache.cpp',
    'server.cpp',
    'session.cpp',
    'stream_client.cpp',
    'supervisor.cpp',
    'watcher.cpp',
)
