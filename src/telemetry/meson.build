sources += files(
    'exporter.cpp',
    'log.cpp',
    'metrics.cpp',
    'sinks.cpp',
    'stderr.cpp',
    'tracer.cpp',
    'traffic.cpp',
    'transcript.cpp',
)
