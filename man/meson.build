scdoc = find_program('scdoc', native: true, required: false)
pages = [
    'mcpvisor.1',
    'mcpvisor-adopt.1',
    'mcpvisor-doctor.1',
    'mcpvisor.5',
    'mcpvisor.7',
    'mcpvisor-clients.7',
    'mcpvisor-control.7',
    'mcpvisor-guide.7',
    'mcpvisor-http.7',
    'mcpvisor-platforms.7',
    'mcpvisor-service.7',
    'mcpvisor-telemetry.7',
]

foreach page : scdoc.found() ? pages : []
    custom_target(
        input: page + '.scd',
        output: page,
        command: [find_program('render'), scdoc],
        feed: true,
        capture: true,
        install: true,
        install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
    )
endforeach
