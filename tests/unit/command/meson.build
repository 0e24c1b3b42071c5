sources += files(
    'advice_test.cpp',
    'browser_test.cpp',
    'container_test.cpp',
    'inference_test.cpp',
    'launchers_test.cpp',
    'lexer_test.cpp',
    'package_launch_test.cpp',
    'package_test.cpp',
    'secrets_test.cpp',
    'sighting_test.cpp',
)
