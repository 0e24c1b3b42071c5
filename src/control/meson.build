sources += files(
    'caller.cpp',
    'connection.cpp',
    'link.cpp',
    'methods.cpp',
    'operation.cpp',
    'protocol.cpp',
    'rows.cpp',
    'runtime.cpp',
    'service.cpp',
    'tap.cpp',
    'target.cpp',
)
