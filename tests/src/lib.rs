//! What the tests, the chaos runs and the benchmarks share. They drive the real programs, as a user does.

pub mod apache;
pub mod cloud;
pub mod controller;
pub mod fake;
pub mod faults;
pub mod layouts;
pub mod load;
pub mod peer;
pub mod repositories;
pub mod shell;
pub mod terminal;

// As in the product. The load and the fakes would be slow with musl's own allocator.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
