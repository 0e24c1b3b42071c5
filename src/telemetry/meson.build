sources += files(
    'console.cpp',
    'exporter.cpp',
    'log.cpp',
    'metrics.cpp',
    'sinks.cpp',
    'tracer.cpp',
    'transcript.cpp',
)
