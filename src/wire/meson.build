sources += files(
    'connection.cpp',
    'message.cpp',
)
