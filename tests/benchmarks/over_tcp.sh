#!/usr/bin/env bash
# Runs an Open MPI job with each rank in a network namespace of its own, behind a link of a limited rate. All of it lies
# in private namespaces, so it touches no network of the machine and leaves nothing behind. It needs iproute2.
# usage: over_tcp.sh RATE -n RANKS COMMAND...    RATE is as for tc, such as 1gbit
set -euo pipefail
if [ "$1" = --enter ]; then # as mpirun's remote shell, with a rank's address
  exec ip netns exec "rank${2##*.}" unshare --uts sh -c "hostname rank${2##*.}; ${*:3}"
fi
if [ -z "${KERMES_IN_NAMESPACES:-}" ]; then
  KERMES_IN_NAMESPACES=1 exec unshare --map-root-user --net --mount "$0" "$@"
fi
rate=$1 ranks=$3 net=192.0.2

mount -t tmpfs none /run
ip link set lo up
ip link add switch type bridge
ip address add $net.254/24 dev switch
ip link set switch up
hosts=
for rank in $(seq "$ranks"); do
  ip netns add "rank$rank"
  ip link add "port$rank" type veth peer name wire netns "rank$rank"
  ip link set "port$rank" master switch up
  ip -n "rank$rank" address add "$net.$rank/24" dev wire
  ip -n "rank$rank" link set lo up
  ip -n "rank$rank" link set wire up
  tc -n "rank$rank" qdisc add dev wire root tbf rate "$rate" burst 64kb latency 200ms
  hosts+=$net.$rank,
done
mpirun --allow-run-as-root --host "${hosts%,}" --bind-to none --mca plm_rsh_agent "$(realpath "$0") --enter" \
  --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 --mca btl tcp,self --mca mpi_yield_when_idle 1 "${@:2}"
