//! Container images.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::given;

/// A container image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Image {
    /// The image's repository.
    pub repository: Option<String>,
    /// The image's tag. Quote a tag that looks like a number.
    pub tag: Option<String>,
    /// When to pull the image: Always, IfNotPresent or Never.
    #[schemars(regex(pattern = "^(Always|IfNotPresent|Never)?$"))]
    pub pull_policy: Option<String>,
    /// The name of a Secret for pulling the image.
    pub image_pull_secret: Option<String>,
}

impl Image {
    /// The image as `repository:tag`. The arguments are the defaults.
    pub fn name_or(&self, repository: &str, tag: &str) -> String {
        format!("{}:{}", given(&self.repository).unwrap_or(repository), given(&self.tag).unwrap_or(tag))
    }
}
