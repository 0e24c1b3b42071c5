sources += files(
    'builder.cpp',
    'instance.cpp',
    'journal.cpp',
    'launch.cpp',
    'launch_inputs.cpp',
    'profile_cache.cpp',
    'server.cpp',
    'session.cpp',
    'stream_client.cpp',
    'supervisor.cpp',
    'understudy.cpp',
    'watcher.cpp',
)
