#!/usr/bin/env bash
# Runs a command on this checkout inside a Debian 13 root, which has HTCondor and newer releases of Slurm and make.
# It gets namespaces of its own, so its daemons reach no network, and all of them end with the command.
#   in-debian-13.sh --make FOLDER    makes the root, in about a minute
#   in-debian-13.sh COMMAND...       uses the one that SCANSION_TEST_ROOT names
set -euo pipefail

if [ "${1:-}" = --make ]; then
  debootstrap --variant=minbase trixie "$2" >/dev/null
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$2/usr/sbin/policy-rc.d"
  chroot "$2" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    condor gcc iproute2 libc6-dev libnss-wrapper libopenmpi-dev make munge ninja-build openmpi-bin openssl parallel python3 \
    slurm-client slurmctld slurmd >/dev/null 2>&1
  # HTCondor takes no job from root.
  exec chroot "$2" useradd --uid 4242 tester
fi

root=${SCANSION_TEST_ROOT:-}
tools=${SCANSION_TEST_NEW_TOOLS:-}
if [ ! -x "$root/usr/sbin/condor_master" ]; then
  echo "Skipped: the tests on Debian 13. Install debootstrap, run 'sudo scripts/in-debian-13.sh --make FOLDER', and set SCANSION_TEST_ROOT=FOLDER." >&2
  [ -z "${CI:-}" ]
  exit
fi

if [ "$(id -u)" != 0 ]; then exec sudo env "PATH=$PATH" "CI=${CI:-}" "SCANSION_TEST_ROOT=$root" "SCANSION_TEST_NEW_TOOLS=$tools" "$0" "$@"; fi
if [ $$ != 1 ]; then exec unshare --net --mount --uts --ipc --pid --fork --kill-child "$0" "$@"; fi

mount --bind "$root" "$root"
mkdir -p "$root/checkout" "$root/new-tools"
[ -z "$tools" ] || mount --bind "$tools/.." "$root/new-tools"
touch "$root/usr/local/bin/node"
mount --bind "$(dirname "$0")/.." "$root/checkout"
mount --bind "$(node -p process.execPath)" "$root/usr/local/bin/node"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/run"
mount -t tmpfs tmpfs "$root/tmp"
printf '127.0.0.1 localhost debian13\n' >"$root/etc/hosts"
hostname debian13
chroot "$root" ip link set lo up
# Open MPI 5 crashes inside a Slurm job on a host that has only loopback. Both ends of this link stay in the namespace.
chroot "$root" ip link add near type veth peer name far
chroot "$root" ip address add 192.0.2.1/24 dev near
chroot "$root" ip link set near up
# Slurm resolves no name on a machine whose only address is 127.0.0.1.
chroot "$root" ip address add 127.0.0.2/8 dev lo
# This shell stays as the first process, to collect the orphans.
chroot "$root" env -i -C /checkout PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/root LANG=C.UTF-8 \
  CI="${CI:-}" NO_COLOR="${NO_COLOR:-}" SCANSION_TEST_IS_ISOLATED=1 SCANSION_TEST_NEW_TOOLS=/new-tools/bin "$@"
