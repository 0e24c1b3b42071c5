sources += files(
    'doctor_test.cpp',
    'tools_test.cpp',
)
