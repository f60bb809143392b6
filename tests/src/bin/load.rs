//! `load HOST:PORT`, for `lab in`: only there do Service names resolve.

fn main() {
    let outcome = solrcloud_tests::load::generate(&std::env::args().nth(1).unwrap());
    // A test that has failed is no longer listening.
    drop(serde_json::to_writer(std::io::stdout(), &outcome));
}
