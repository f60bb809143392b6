//! `load [--json] [CURL'S FLAGS FOR PASSWORDS AND TLS] URL`, for `lab in`: only there do Service names resolve.
//!
//! A line on standard input stops it, and it prints its counts. If the input ends first, it prints nothing.

use solrcloud_tests::load::{Target, generate};

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (json, args): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--json");
    let wait_for_a_line = || {
        // A test that has failed is no longer listening.
        if std::io::stdin().lines().next().is_none() {
            std::process::exit(1);
        }
    };
    let stop = async { tokio::task::spawn_blocking(wait_for_a_line).await.unwrap() };
    let outcome = generate(&Target::from_args(args.into_iter()), stop).await;
    if json.is_empty() {
        println!("{outcome}");
        outcome.examples().iter().for_each(|example| println!("  {example}"));
    } else {
        println!("{}", serde_json::json!(outcome));
    }
}
