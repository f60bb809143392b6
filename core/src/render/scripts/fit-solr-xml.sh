# shellcheck shell=bash
# Solr 9 needs hostContext and Solr 10 refuses it. Tags are arbitrary, so only the image can say which it is.
if compgen -G '/opt/solr/server/solr-webapp/webapp/WEB-INF/lib/solr-core-[1-9][0-9].*' >/dev/null; then
  sed -i -e '/"hostContext"/d' -e 's/solr.allowPaths:/solr.security.allow.paths:/' \
    -e 's/solr.allowUrls:/solr.security.allow.urls:/' /var/solr/data/solr.xml
fi
