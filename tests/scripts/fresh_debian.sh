#!/bin/sh
# Runs the README's two commands on a fresh clone of HEAD, in a minimal Debian root that has only git and make.
# The root is made once in FOLDER/minimal, and each run works in a copy of it. It needs root's rights.
set -eu

[ $# -ge 1 ] || { echo "usage: $0 FOLDER [MIRROR [COMMAND]]" >&2; exit 2; }
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
suite=bookworm
# shellcheck disable=SC2016  # apt fills it in
mirror=${2:-$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $suite" | head -n 1)}
command=${3:-make && make demo}
mkdir -p "$1"
cd "$1"

if [ ! -d minimal ]; then
  sh "$checkout/cmake/install_packages.sh" debootstrap
  rm -rf unfinished
  # Mounts made in a namespace of their own end with it.
  unshare --mount debootstrap --variant=minbase --include=git,make "$suite" unfinished ${mirror:+"$mirror"}
  mv unfinished minimal
fi

rm -rf copy
cp -a minimal copy
cp /etc/hosts /etc/resolv.conf copy/etc
apt-config dump --no-empty Acquire::http Acquire::Check-Date Acquire::Check-Valid-Until >copy/etc/apt/apt.conf.d/99host
git -C "$checkout" bundle create --quiet "$PWD/copy/fluxgrad.bundle" HEAD
unshare --mount sh -ec 'mount -t proc proc copy/proc && exec "$@"' - \
  chroot copy env -i HOME=/root PATH=/usr/sbin:/usr/bin \
  sh -ec "git -c advice.detachedHead=false clone --quiet fluxgrad.bundle && cd fluxgrad && $command"
echo "Passed: $command"
