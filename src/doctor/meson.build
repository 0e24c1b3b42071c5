sources += files(
    'containers.cpp',
    'entries.cpp',
    'finding.cpp',
    'installs.cpp',
    'processes.cpp',
    'recognition.cpp',
    'report.cpp',
    'sources.cpp',
    'system.cpp',
)
