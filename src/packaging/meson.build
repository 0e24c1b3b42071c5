prefix = get_option('prefix')
datadir = get_option('datadir')

foreach source, target : {
    'mcpvisor.bash': 'bash-completion/completions/mcpvisor',
    'mcpvisor.fish': 'fish/vendor_completions.d/mcpvisor.fish',
    'mcpvisor.zsh': 'zsh/site-functions/_mcpvisor',
    'servers.schema.json': 'mcpvisor/servers.schema.json',
}
    install_data(source, rename: target, install_dir: datadir)
endforeach

# Under any other prefix, such as ~/.local, systemd looks among the data.
configure_file(
    input: 'mcpvisor.service.in',
    output: 'mcpvisor.service',
    configuration: {'bindir': prefix / get_option('bindir')},
    install_dir: (prefix in ['/usr', '/usr/local'] ? 'lib' : datadir) / 'systemd/user',
)
