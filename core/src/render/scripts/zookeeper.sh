# shellcheck shell=bash
set -eu
printf '%s\n' "$ZOO_CFG" >/conf/zoo.cfg
echo "$((${HOSTNAME##*-} + 1))" >/data/myid
exec zkServer.sh start-foreground
