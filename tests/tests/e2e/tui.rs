use serde_json::json;
use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::shell::{pause, run};
use solrcloud_tests::terminal::Terminal;

fn go_ahead(terminal: &Terminal, key: &str, question: &str) {
    terminal.press(key);
    assert!(terminal.shows(question).contains("> Cancel <"));
    terminal.press("Right Enter");
}

fn assert_restored(terminal: &Terminal) {
    pause(1.0);
    assert_eq!(terminal.tmux("display -p '#{alternate_on} #{cursor_flag}'").ok().trim(), "0 1");
    terminal.enter("stty -a | grep -c ' icanon' | sed s/1/cooked-mode/");
    terminal.shows("\ncooked-mode");
}

/// The cloud has three new pods, and only `docs`, with two shards of two replicas. It leaves the first pod evicted.
pub fn the_screen_drives_and_follows_a_rollout_and_an_eviction(cloud: &Cloud) {
    let watch = format!("kubectl solr watch -n {}", cloud.namespace);
    let terminal = Terminal::running(&watch);
    terminal.shows("2 shards in 1 collection, all healthy");
    terminal.press("R");
    terminal.shows("> Cancel <");
    terminal.press("Enter");
    pause(2.0);
    assert!(cloud.events("RotationEnforced").is_empty());

    go_ahead(&terminal, "R", "Restart all 3 pods of books?");
    eprintln!("{}", terminal.shows("left"));
    terminal.press("2");
    eprintln!("{}", terminal.shows("Wave 2: done"));
    terminal.shows("No pod needs a restart");
    assert_eq!(cloud.creations(3), [2; 3]);

    terminal.press("3");
    terminal.shows("Without books-solrcloud-0: every shard stays online");
    go_ahead(&terminal, "e", "SIZE");
    terminal.press("1");
    terminal.shows("evicted; takes no replicas");
    assert_eq!(cloud.spread(3), [0, 2, 2]);
    terminal.press("4");
    terminal.shows("ReplicaMoved");
    terminal.press("6");
    terminal.shows("HEAP");
    terminal.press("G Enter");
    terminal.shows("docs/shard2");
    terminal.press("Enter");
    terminal.shows("docs_shard1_replica");
    terminal.press("7");
    terminal.shows("no backup from the last 48 hours");
    terminal.press("5");
    terminal.shows("docs/update");
    terminal.tmux("resize-window -x 12 -y 3").ok();
    pause(0.5);
    terminal.tmux("resize-window -x 80 -y 24").ok();
    terminal.shows("following");
    terminal.press("q");
    assert_restored(&terminal);

    let terminal = Terminal::running(&format!("{watch} --readonly"));
    terminal.shows("(read-only)");
    run(&format!("kill -TERM {}", terminal.program())).ok();
    assert_restored(&terminal);
}

mod long {
    use super::*;

    #[test]
    #[ignore = "needs the lab: make e2e-long"]
    fn the_screen_says_when_it_is_stale_and_reconnects() {
        let cloud = Cloud::start("stale", json!({ "replicas": 1 }));
        let terminal = Terminal::running(&format!("kubectl solr watch -n {}", cloud.namespace));
        terminal.shows("no collections");
        run("lab restart-api").ok();
        terminal.shows("STALE for");
        cloud.fill(1, 1);
        terminal.shows("1 shard in 1 collection");
        cloud.kubectl("delete pod books-solrcloud-0 --wait=false").ok();
        terminal.shows("reconnecting: Solr");
        cloud.recovers();
        solrcloud_tests::shell::eventually(30, "it is fresh again", || !terminal.screen().contains("STALE"));
    }
}
