# Four Solr pods with persistent data, small enough for a laptop.
apiVersion: solr.apache.org/v1beta1
kind: SolrCloud
metadata:
  name: books
spec:
  replicas: 4
  solrImage:
    tag: "9.10.1"
  solrJavaMem: -Xms256m -Xmx384m
  solrGCTune: -XX:+UseSerialGC -XX:TieredStopAtLevel=1
  dataStorage:
    persistent:
      reclaimPolicy: Delete
      pvcTemplate:
        spec:
          resources:
            requests:
              storage: 1Gi
  zookeeperRef:
    provided:
      replicas: 1
      persistence:
        reclaimPolicy: Delete
      zookeeperPodPolicy:
        env:
          - name: JVMFLAGS
            value: -Xmx128m -XX:TieredStopAtLevel=1
