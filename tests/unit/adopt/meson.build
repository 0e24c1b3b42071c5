sources += files(
    'adoption_test.cpp',
    'allowlists_test.cpp',
    'diff_test.cpp',
    'elsewhere_test.cpp',
    'launch_match_test.cpp',
    'prefix_test.cpp',
    'program_test.cpp',
)
