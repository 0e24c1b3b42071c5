sources += files(
    'child_test.cpp',
    'client_test.cpp',
    'config_change_test.cpp',
    'console_test.cpp',
    'containers_test.cpp',
    'fuzz_test.cpp',
    'http_test.cpp',
    'usage_files_test.cpp',
)
