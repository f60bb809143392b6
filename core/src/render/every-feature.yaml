# A spec that reaches most branches of the pod template, for the test that pins it.
solrImage: {repository: solr, tag: "10.0.0", pullPolicy: Always, imagePullSecret: pull}
solrJavaMem: -Xmx4g
solrOpts: -Dsolr.autoSoftCommit.maxTime=10000
solrZkOpts: -Dzookeeper.connection.timeout.ms=30000
solrGCTune: -XX:+UseZGC
solrModules: [ltr]
additionalLibs: [/opt/libs]
dataStorage:
  persistent: {pvcTemplate: {metadata: {name: index}}}
zookeeperRef:
  provided:
    chroot: books
    acl: {secret: acl, usernameKey: user, passwordKey: password}
    ephemeral: {}
solrAddressability:
  podPort: 9000
  kubeDomain: cluster.example
  external: {method: ExternalDNS, domainName: example.com, useExternalAddress: true}
solrSecurity: {authenticationType: Basic, probesRequireAuth: true}
solrTLS:
  pkcs12Secret: {name: tls, key: keystore.p12}
  keyStorePasswordSecret: {name: tls, key: password}
  clientAuth: Need
solrClientTLS:
  mountedTLSDir: {path: /client-tls}
backupRepositories:
  - {name: disk, volume: {source: {persistentVolumeClaim: {claimName: backups}}}}
  - {name: gcs, gcs: {bucket: books, gcsCredentialSecret: {name: gcs, key: key.json}}}
  - {name: s3, s3: {region: eu-west-1, bucket: books, credentials: {accessKeyIdSecret: {name: aws, key: id}}}}
customSolrKubeOptions:
  podOptions:
    resources: {requests: {cpu: "2"}}
    envVars: [{name: SOLR_OPTS, value: -Dextra=1}]
    nodeSelector: {disk: ssd}
    volumes: [{name: libs, source: {emptyDir: {}}, defaultContainerMount: {name: libs, mountPath: /opt/libs}}]
    sidecarContainers: [{name: agent, image: "agent:1"}]
    readinessProbe: {periodSeconds: 7}
    terminationGracePeriodSeconds: 120
