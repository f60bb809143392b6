# shellcheck shell=bash
# Prepares ZooKeeper before Solr starts. Any failure stops the pod, so Solr never starts without its security.json.
set -euo pipefail
cd /tmp
zk() { solr zk "$@" -z "$ZK_HOST"; }
if ! listing=$(zk ls /); then
  solr zk mkroot "$ZK_CHROOT" -z "$ZK_SERVER" || true
  listing=$(zk ls /)
fi
fetch() {
  : >"$1"
  if grep -qF "$1" <<<"$listing"; then zk cp "zk:/$1" "file:/tmp/$1"; fi
}
is_blank() { [[ -z $(tr -d '{}[:space:]' <"$1") ]]; }

if [[ -n ${URL_SCHEME:-} ]]; then
  fetch clusterprops.json
  if ! grep -q "\"urlScheme\" *: *\"$URL_SCHEME\"" clusterprops.json; then
    if is_blank clusterprops.json; then
      echo "{\"urlScheme\": \"$URL_SCHEME\"}" >clusterprops.json
    elif grep -q '"urlScheme"' clusterprops.json; then
      sed -i "s/\"urlScheme\" *: *\"[a-z]*\"/\"urlScheme\": \"$URL_SCHEME\"/" clusterprops.json
    else
      sed -i "0,/{/s//{\"urlScheme\": \"$URL_SCHEME\", /" clusterprops.json
    fi
    zk cp file:/tmp/clusterprops.json zk:/clusterprops.json
  fi
fi

if [[ -n ${NEEDS_SECURITY_JSON:-} ]]; then
  fetch security.json
  if is_blank security.json; then
    printf %s "${SECURITY_JSON:?ZooKeeper has no security.json, and the Secret that held one is gone}" >security.json
    zk cp file:/tmp/security.json zk:/security.json
  fi
fi
