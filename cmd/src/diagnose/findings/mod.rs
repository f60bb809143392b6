//! What is wrong with a cloud, and why. It only judges what the commands have read.

pub mod changes;
pub mod check;
pub mod evidence;
pub mod log;
pub mod logged;
#[cfg(test)]
mod tests;
