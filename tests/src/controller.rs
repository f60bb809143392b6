//! The installed controller, and ways to get in its way.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::shell::{eventually, pause, run, signal};

pub const NAMESPACE: &str = "solr-system";
/// As the controller logs them. Nothing is left of a hand-off after `Elected`.
pub const HAND_OFF_STEPS: [&str; 4] = ["LinedUp", "Deposed", "Rejoined", "Elected"];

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

/// Does the work, and kills the leading controller as soon as it logs each of these steps of a hand-off in turn.
pub fn killed_at(steps: &[&str], work: impl FnOnce()) {
    let (is_over, first) = (AtomicBool::new(false), LeaderProcess::find());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut first = Some(first);
            for step in steps {
                let leader = first.take().unwrap_or_else(LeaderProcess::find);
                assert!(leader.kill_at(step, &is_over), "no hand-off got as far as {step}");
            }
        });
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        is_over.store(true, Ordering::Relaxed);
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}

/// A step lasts a fraction of a second, so the log is read from its file and the process is killed by its id.
struct LeaderProcess {
    pod: String,
    pid: String,
    log: std::fs::File,
}

impl LeaderProcess {
    fn find() -> Self {
        let mut found = None;
        eventually(60, "a controller leads", || {
            let pod = leader();
            let id =
                field(&format!("pod {pod}"), ".status.containerStatuses[0].containerID").replace("containerd://", "");
            let is_it =
                |pid: &&str| std::fs::read_to_string(format!("/proc/{pid}/cgroup")).is_ok_and(|it| it.contains(&id));
            let running = run("pgrep -f ^/solrcloud-controller").out;
            found = running.lines().find(is_it).filter(|_| !id.is_empty()).map(|pid| (pod, pid.to_owned()));
            found.is_some()
        });
        let (pod, pid) = found.unwrap();
        let link = run(&format!("lab in find /var/log/containers -name {pod}_* -printf %l")).ok();
        let mut log = std::fs::File::open(link).unwrap();
        std::io::Seek::seek(&mut log, std::io::SeekFrom::End(0)).unwrap();
        Self { pod, pid, log }
    }

    fn kill_at(self, step: &str, is_over: &AtomicBool) -> bool {
        // A shell that is already waiting sends the signal sooner than a new process could.
        let script = format!("sh -c 'read -r _ && kill -KILL {}'", self.pid);
        let mut killer = crate::shell::command(&script).stdin(std::process::Stdio::piped()).spawn().unwrap();
        let (mut logged, wanted) = (String::new(), format!(r#""step":"{step}""#));
        while !logged.contains(&wanted) && !is_over.load(Ordering::Relaxed) {
            pause(0.001);
            logged += &std::io::read_to_string(&self.log).unwrap();
        }
        if logged.contains(&wanted) {
            std::io::Write::write_all(killer.stdin.as_mut().unwrap(), b"\n").unwrap();
        }
        let has_killed = killer.wait().unwrap().success();
        drop(run(&format!("kubectl delete pod {} -n {NAMESPACE}", self.pod)));
        has_killed
    }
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
