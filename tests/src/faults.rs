//! Faults that last for a while. Each ends when its value is dropped.

use std::process::Child;

use crate::cloud::Cloud;
use crate::shell::{command, eventually, run};

/// A process that uses one whole core.
pub struct BusyCore(Child);

impl BusyCore {
    pub fn start() -> Self {
        Self(command("sha256sum /dev/zero").spawn().unwrap())
    }
}

impl Drop for BusyCore {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// A provided ZooKeeper of one member is down. A finalizer keeps the StatefulSet from replacing its pod.
pub struct ZookeeperOutage(String);

impl ZookeeperOutage {
    pub fn start(cloud: &Cloud) -> Self {
        let pod = format!("pod/books-solrcloud-zookeeper-0 -n {}", cloud.namespace);
        run(&format!(r#"kubectl patch {pod} -p '{{"metadata": {{"finalizers": ["example.com/outage"]}}}}'"#)).ok();
        run(&format!("kubectl delete {pod} --wait=false")).ok();
        let state = format!("kubectl get {pod} -o jsonpath={{.status.containerStatuses[0].state}}");
        eventually(40, "ZooKeeper has stopped", || !run(&state).ok().contains("running"));
        Self(pod)
    }
}

impl Drop for ZookeeperOutage {
    fn drop(&mut self) {
        drop(run(&format!(r#"kubectl patch {} --type merge -p '{{"metadata": {{"finalizers": null}}}}'"#, self.0)));
    }
}
