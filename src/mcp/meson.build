sources += files(
    'compose.cpp',
    'framer.cpp',
    'json.cpp',
    'json_cursor.cpp',
    'json_layout.cpp',
    'json_value.cpp',
    'message.cpp',
    'method.cpp',
)
