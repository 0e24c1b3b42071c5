sources += files(
    'environment.cpp',
    'fd.cpp',
    'files.cpp',
    'held_folder.cpp',
    'lock.cpp',
    'loop.cpp',
    'secret.cpp',
    'signal.cpp',
    'socket.cpp',
    'stream.cpp',
    'tcp.cpp',
    'workers.cpp',
)
