sources += files(
    'adopt.cpp',
    'command.cpp',
    'complete.cpp',
    'doctor.cpp',
    'follow.cpp',
    'guest.cpp',
    'manage.cpp',
    'operate.cpp',
    'output.cpp',
    'status.cpp',
    'supervise.cpp',
    'usage.cpp',
)
