# shellcheck shell=bash
# Sourced by the image's entry point: reads the passwords of a mountedTLSDir from their files.
for store in KEY_STORE TRUST_STORE CLIENT_KEY_STORE CLIENT_TRUST_STORE; do
  file=TLS_${store}_PASSWORD_FILE
  [[ -z ${!file:-} ]] || export "SOLR_SSL_${store}_PASSWORD=$(<"${!file}")"
done
