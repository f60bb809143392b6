use std::time::{Duration, Instant};

use nix::time::ClockId;
use serde_json::Value;
use solrcloud_tests::shell::{pause, quoted, run};

pub fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// How often to repeat a run: as RUNS says, or the usual number.
pub fn runs(usual: usize) -> usize {
    std::env::var("RUNS").map_or(usual, |runs| runs.parse().unwrap())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints the medians of 20 runs of two commands, and their ratio.
pub fn race(ours: &str, baseline: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().display();
    run(&format!("hyperfine -N --warmup 3 --runs 20 --export-json {path} {} {}", quoted(ours), quoted(baseline))).ok();
    let report: Value = serde_json::from_reader(file.reopen().unwrap()).unwrap();
    let [time, base] = [0, 1].map(|n| report["results"][n]["median"].as_f64().unwrap() * 1000.0);
    let [peak, base_peak] = [0, 1].map(|n| {
        report["results"][n]["memory_usage_byte"].as_array().unwrap().iter().filter_map(Value::as_u64).max().unwrap()
            >> 20
    });
    println!("{ours}: {time:.0} ms, {peak} MiB at most");
    println!("{baseline}: {base:.0} ms, {base_peak} MiB at most\nratio: {:.2}", time / base);
}

/// From the process's own clock. /proc counts in hundredths of a second, which is too coarse for an idle minute.
pub fn cpu_seconds(pid: &str) -> f64 {
    // As clock_getcpuclockid(3) gives it on Linux. That call would not compile on macOS.
    let clock = ClockId::from_raw(((!pid.parse::<i32>().unwrap() << 3) | 2) as _);
    Duration::from(clock.now().unwrap()).as_secs_f64()
}

/// The share of one core, in percent, that a process uses over the next seconds.
pub fn idle_percent(pid: &str, seconds: f64) -> f64 {
    let before = cpu_seconds(pid);
    pause(seconds);
    100.0 * (cpu_seconds(pid) - before) / seconds
}

pub fn peak_mebibytes(pid: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
}

/// The process of the controller, which must be scaled to one replica.
pub fn controller_pid() -> String {
    run("pgrep -n -f ^/[^[:space:]]*solrcloud-controller").ok().trim().into()
}
