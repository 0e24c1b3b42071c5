/* Most of what a process costs in memory is its code, which the kernel maps 64 KiB at a time. This
   puts side by side what a supervisor seldom runs, which takes a quarter off the memory of a `run`.
   A pattern that is stale costs only pages. */
SECTIONS {
    .text.rare : {
        *(.text.startup .text.startup.*)
        *libconfig.a:*(.text .text.*) *libdoctor.a:*(.text .text.*) *libconsole.a:*(.text .text.*)
        *libadopt.a:*(.text .text.*) *libdocument.a:*(.text .text.*) *libclient.a:*(.text .text.*)
        *libhttp.a:*(.text .text.*) *libwire.a:*(.text .text.*) *libdaemon.a:*(.text .text.*)
        *libplatform.a:*(.text.*Engine* .text.*7Helpers[0-9]* .text.*Socket* .text.*sockets_of*)
        *libcontrol.a:*(.text.*9Operation* .text.*6Survey* .text.*Subscriber*)
        *libtelemetry.a:*(.text.*Exporter* .text.*_sink* .text.*8Response*)
        *libio.a:*(.text.*LineEditor* .text.*FullScreen* .text.*TcpClient*)
        *librouting.a:*(.text.*8DevTools* .text.*9DevFilter*)
        *libpolicy.a:*(.text.*6policy7History* .text.*6policy11Observation* .text.*6Belief[0-9]*)
        *libsupervisor.a:*(.text.*12LaunchInputs* .text.*12ProfileCache[0-9]* .text.*10Understudy[4-8]*)
        *libcli.a:*(.text.*6statusE* .text.*4logsE* .text.*5adoptE* .text.*8completeE*)
        *libcommand.a:*(.text.*ShellState* .text.*TsConfig* .text.*follow_*)
        *libapp.a:*(.text.*Trials* .text.*3Hub* .text.*4Pipe*) *libuv_a.a:udp*(.text)
        *(.text._ZN8nlohmann* .text._ZNK8nlohmann* .text.unlikely .text.unlikely.*)
        *libedit.a:*(.text) *libtinfo.a:*(.text) *libtermcap.a:*(.text) *libbsd.a:*(.text)
        *libstdc++.a:*locale*(.text .text.*) *libstdc++.a:*facets*(.text .text.*)
        *libstdc++.a:*stream*(.text .text.*) *libstdc++.a:*codecvt*(.text .text.*)
        *libstdc++.a:*_members*(.text .text.*) *libstdc++.a:*demangle*(.text .text.*)
        *libstdc++.a:ios*(.text .text.*)
        *libc.a:regex.o(.text) *libc.a:*printf*(.text) *libc.a:*scanf*(.text)
        *libc.a:*ftime*(.text) *libc.a:strto[df]*(.text) *libc.a:strtold*(.text)
        *libc.a:gconv*(.text) *libc.a:*locale*(.text) *libc.a:*nss*(.text) *libc.a:files-*(.text)
        *libc.a:res*(.text) *libc.a:ns_*(.text) *libc.a:dns-*(.text) *libc.a:getaddrinfo.o(.text)
        *libc.a:dl-open.o(.text) *libc.a:dl-close.o(.text)
        *libc.a:nscd*(.text) *libc.a:*xfrm*(.text) *libc.a:*coll*(.text) *libgcc.a:*tf3.o(.text)
        *libc.a:str*case*-*(.text .text.*) *libc.a:st[rp]nc[ap]*-*(.text .text.*)
        *libc.a:wcs*-*(.text .text.*) *libc.a:wmem*-*(.text .text.*)
    }
} INSERT AFTER .text;
