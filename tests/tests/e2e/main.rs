//! On the lab, one at a time. `make e2e` skips the `long` modules, and `make e2e-long` runs them.

mod adoption;
mod ephemeral;
mod hand_off;
mod install;
mod krew;
mod manifests;
mod moves;
mod rollout;
mod rotation;
mod security;
mod tui;
mod upgrade;
mod zookeeper;
