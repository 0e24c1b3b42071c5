sources += files(
    'entries.cpp',
    'examination.cpp',
    'probe.cpp',
    'probe_findings.cpp',
    'processes.cpp',
    'report.cpp',
    'self_test.cpp',
    'sessions.cpp',
    'sources.cpp',
    'supervisors.cpp',
    'test_server.cpp',
    'tool_findings.cpp',
)
