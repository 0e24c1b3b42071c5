sources += files(
    'entries.cpp',
    'finding.cpp',
    'installs.cpp',
    'processes.cpp',
    'recognition.cpp',
    'report.cpp',
    'sources.cpp',
    'system.cpp',
)
