//! The installed controller, and ways to get in its way.

use crate::shell::{eventually, run, signal};

pub const NAMESPACE: &str = "solr-system";

fn field(object: &str, path: &str) -> String {
    run(&format!("kubectl get {object} -n {NAMESPACE} -o 'jsonpath={{{path}}}'")).out
}

pub fn leader() -> String {
    field("lease solrcloud-controller", ".spec.holderIdentity")
}

pub fn image() -> String {
    field("deployment solrcloud-controller", ".spec.template.spec.containers[0].image")
}

pub fn scale(replicas: usize) {
    run(&format!("kubectl scale deployment solrcloud-controller -n {NAMESPACE} --replicas {replicas}")).ok();
    eventually(90, "the controller is scaled", || {
        let ready = field("pods", ".items[*].status.containerStatuses[0].ready");
        ready == vec!["true"; replicas].join(" ")
            && (replicas == 0 || field("pods", ".items[*].metadata.name").contains(&leader()))
    });
}

/// SIGKILL, so that it finishes nothing and does not hand its lease over. Its pod goes too, to spare the back-off.
pub fn kill() {
    eventually(60, "a leader to kill", || {
        let leader = leader();
        signal(NAMESPACE, &leader, "SIGKILL")
            && run(&format!("kubectl delete pod {leader} -n {NAMESPACE} --wait=false")).code == Some(0)
    });
}

pub fn metrics() -> String {
    let address = field(&format!("pod {}", leader()), ".status.podIP");
    run(&format!("lab in curl -sf --noproxy '*' http://{address}:8080/metrics")).ok()
}

/// The sum of a metric's series.
pub fn metric(name: &str) -> f64 {
    let all = metrics();
    let series = all.lines().filter(|line| line.split([' ', '{']).next() == Some(name));
    series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

/// While it lives, some pods' packets to Solr are dropped.
pub struct CutOff(Vec<String>);

pub fn cut_off_from_solr() -> CutOff {
    cut_off(&field("pods", ".items[*].status.podIP"))
}

pub fn cut_off(addresses: &str) -> CutOff {
    let rules: Vec<_> =
        addresses.split_whitespace().map(|from| format!("PREROUTING -s {from} -p tcp --dport 8983 -j DROP")).collect();
    rules.iter().for_each(|rule| drop(run(&format!("lab in iptables -t raw -A {rule}")).ok()));
    CutOff(rules)
}

impl Drop for CutOff {
    fn drop(&mut self) {
        self.0.iter().for_each(|rule| drop(run(&format!("lab in iptables -t raw -D {rule}"))));
    }
}
