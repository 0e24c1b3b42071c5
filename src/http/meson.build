sources += files(
    'access.cpp',
    'conversation.cpp',
    'front.cpp',
    'mirror.cpp',
    'port.cpp',
    'post.cpp',
)
