//! Whether the spec can be applied, and whether the StatefulSet has it.

pub mod history;
pub mod input;
pub mod revisions;
pub mod validate;

use serde_json::Value;

use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::code::Code;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::render::Renderer;
use crate::rollout::proof::Proof;
use crate::rollout::verdicts::Rotation;
use crate::support::text::sentence;
use crate::zookeeper::change;

#[derive(Clone, Debug, Default)]
pub(crate) struct SpecCheck {
    /// Why the pod template stays as it is: the spec is invalid, its change of ZooKeeper is not safe, a Secret is lost,
    /// or a check has failed.
    pub refusal: Option<Finding>,
    /// The template to give the StatefulSet, if there is one.
    pub template: Option<Value>,
    /// Whether the StatefulSet still has to be given that template.
    pub is_unapplied: bool,
    pub proof: Proof,
}

impl SpecCheck {
    pub fn of(snapshot: &Snapshot) -> Self {
        if snapshot.inputs.is_partial {
            let stall = stored_stall(snapshot);
            let proof = Proof::as_stored(snapshot, stall.as_ref());
            let refusal = stall.filter(|stall| is_refusal(snapshot, stall.code)).or(proof.refusal.clone());
            return Self { refusal, proof, ..Self::default() };
        }
        let refused = validate::refusal(snapshot).map(|why| invalid(&why));
        let known = &snapshot.status().known_collections;
        let lost = snapshot.inputs.lost_secret.as_ref().map(|it| {
            let reset = snapshot.names().command_on("user reset");
            finding!(
                SecretLost,
                "The Secret {it} is gone, and the running pods depend on what it held. Restarts are on hold. Put it back \
                 from a backup, or run `{reset}`. No document is lost."
            )
        });
        let refusal = lost.or(refused).or_else(|| change::unsafe_change(snapshot, known));
        let renderer = Renderer::new(snapshot);
        let template = renderer.template().filter(|_| refusal.is_none());
        let is_applied = refusal.is_some() || template.as_ref().is_some_and(|template| renderer.is_applied(template));
        let proof = Proof::of(snapshot, template.as_ref().filter(|_| !is_applied));
        if proof.holds_back() {
            return Self { refusal: refusal.or(proof.refusal.clone()), template: None, is_unapplied: false, proof };
        }
        Self { refusal, template, is_unapplied: !is_applied, proof }
    }

    pub fn is_invalid(&self) -> bool {
        self.refusal.as_ref().is_some_and(|refusal| matches!(refusal.code, Code::InvalidSpec | Code::SecretLost))
    }

    /// What the pods are compared with.
    pub fn rotation<'a>(&self, snapshot: &'a Snapshot) -> Rotation<'a> {
        if self.is_unapplied { Rotation::towards(snapshot, None) } else { Rotation::of(snapshot) }
    }
}

/// Says why the spec is not applied.
pub fn invalid(why: &str) -> Finding {
    finding!(InvalidSpec, "The spec is not applied: {}", sentence(why))
}

/// The plugin cannot read all that the spec refers to, so it takes the controller's word.
fn stored_stall(snapshot: &Snapshot) -> Option<Finding> {
    let status = snapshot.status();
    let stalled =
        status.holding("Stalled").filter(|_| status.observed_generation == snapshot.cloud.metadata.generation)?;
    Some(Finding::of_stall(stalled))
}

fn is_refusal(snapshot: &Snapshot, reason: Code) -> bool {
    matches!(reason, Code::InvalidSpec | Code::SecretLost)
        || (reason == Code::ZookeeperChangeHeld && !change::is_changing_by_consent(snapshot))
}
