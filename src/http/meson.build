sources += files(
    'access.cpp',
    'front.cpp',
    'mirror.cpp',
    'port.cpp',
    'post.cpp',
)
