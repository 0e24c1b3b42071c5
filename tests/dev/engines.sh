# shellcheck shell=bash
# Part of ./dev: real container engines, in a root of their own under build-containers/.

readonly engines_root=build-containers/root

# furnish_engines_root BINARY: Debian's packages are only unpacked, so no service is installed.
furnish_engines_root() {
    local root=$engines_root
    unpack_debian amd64 $root install --download-only --yes podman crun docker.io uidmap catatonit \
        slirp4netns fuse-overlayfs busybox-static python3-pytest bash dash coreutils findutils grep \
        sed tar util-linux mount
    unpack_kernel amd64 build-containers/kernel linux-image-cloud-amd64
    /usr/bin/python3 -m compileall -q $root/usr/lib/python3* >/dev/null || true # to spare the emulator
    printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/tmp:/bin/sh >$root/etc/passwd
    printf '%s\n' root:x:0: user:x:1000: >$root/etc/group
    echo user:100000:65536 | tee $root/etc/subuid >$root/etc/subgid
    echo '127.0.0.1 localhost' >$root/etc/hosts
    : >$root/etc/resolv.conf
    ln -sfn /run $root/var/run
    rm -rf $root/mcpvisor
    mkdir -p $root/mcpvisor/tests
    cp -r tests/{containers,e2e,fixtures} $root/mcpvisor/tests
    cp "$1" $root/mcpvisor/mcpvisor
    find build-containers/kernel -regextype egrep -regex '.*/(fuse|tun|unix_diag)\.ko' \
        -exec cp {} $root/mcpvisor \;
}

# With no network, and with this machine's cgroups read-only. crun refuses hybrid ones.
test_in_namespaces() {
    local cgroups=/sys/fs/cgroup
    [[ ! -d $cgroups/unified ]] || cgroups+=/unified
    printf '%s\n' "$@" >$engines_root/mcpvisor/arguments
    # shellcheck disable=SC2016  # Those are the inner shell's arguments.
    unshare --mount --net --ipc --uts --pid --fork --kill-child env --ignore-environment \
        PATH=/usr/bin:/bin:/usr/sbin:/sbin bash -ec '
        mount --bind "$1" "$1"
        cd "$1"
        mount -t proc proc proc
        mount -t sysfs -o ro sys sys
        mount --bind -o ro "$2" sys/fs/cgroup
        mount --rbind /dev dev
        pivot_root . .
        umount --lazy .
        cd /
        hash -r
        mount --make-rshared /
        exec /mcpvisor/tests/containers/machine namespaces' machine $engines_root $cgroups
}

# Boots Debian's kernel on one emulated processor, with no network.
test_in_emulator() {
    local disk=build-containers/disk log=build-containers/guest.log
    printf '%s\n' "$@" >$engines_root/mcpvisor/arguments
    rm -f $disk
    /usr/sbin/mkfs.ext4 -q -d $engines_root $disk 1G
    timeout 2h qemu-system-x86_64 -machine q35 -smp 1 -m 2G -nic none -display none -serial stdio \
        -no-reboot -drive file=$disk,format=raw,if=none,id=root -device nvme,drive=root,serial=1 \
        -kernel build-containers/kernel/boot/vmlinuz-* -append "console=ttyS0 quiet panic=-1 \
        mitigations=off root=/dev/nvme0n1 rootwait rw init=/mcpvisor/tests/containers/machine -- emulated" \
        </dev/null | tee $log
    grep --quiet "^The guest's status is 0" $log
}

# test_engine NAME PYTEST-ARGUMENT...
test_engine() {
    case $1 in
    podman | rootless) test_in_namespaces --engine "$@" ;;
    docker) test_in_emulator --engine "$@" ;;
    # What slirp4netns, rootlessport and fuse-overlayfs add.
    rootless-guest) test_in_emulator --engine rootless test_neighbours.py "${@:2}" ;;
    esac
}
