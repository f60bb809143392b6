//! The objects that make up the controller.

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::PodSpec;
use kube::ResourceExt;
use kube::api::DynamicObject;
use serde_json::{Value, json};
use solrcloud_core::cloud::names::is_object_name;

/// Of the Deployment, and of the role and the bindings for the namespaces that it looks after.
pub const NAME: &str = "solrcloud-controller";
pub const DEFAULT_NAMESPACE: &str = "solr-system";
/// `make release` builds in the name under which it publishes the image.
pub const DEFAULT_IMAGE: &str = match option_env!("CONTROLLER_IMAGE") {
    Some(image) => image,
    None => concat!("solrcloud-controller:", env!("CARGO_PKG_VERSION")),
};
const WATCH_FLAG: &str = "--watch-namespaces";

/// What differs from one installation to the next.
#[derive(Debug, PartialEq)]
pub struct Settings {
    pub image: String,
    pub pull_secrets: Vec<String>,
    /// Empty means all.
    pub watched: Vec<String>,
    /// The controller's other flags. Absent where it has had no flag at all.
    pub other_flags: Option<Vec<String>>,
    pub has_monitor: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let image = DEFAULT_IMAGE.into();
        Self { image, pull_secrets: Vec::new(), watched: Vec::new(), other_flags: None, has_monitor: false }
    }
}

impl Settings {
    pub fn of(pod: &PodSpec) -> Self {
        let mut settings = Self::default();
        settings.pull_secrets.extend(pod.image_pull_secrets.iter().flatten().map(|secret| secret.name.clone()));
        let Some(container) = pod.containers.first() else { return settings };
        settings.image = container.image.clone().unwrap_or(settings.image);
        let mut flags = container.args.iter().flatten();
        while let Some(flag) = flags.next() {
            let other_flags = settings.other_flags.get_or_insert_default();
            let watched = match flag.split_once('=') {
                Some((WATCH_FLAG, list)) => list,
                None if flag == WATCH_FLAG => flags.next().map_or("", String::as_str),
                _ => {
                    other_flags.push(flag.clone());
                    ""
                }
            };
            settings.watched.extend(watched.split_terminator(',').map(String::from));
        }
        settings
    }

    pub fn watches(&self, namespace: &str) -> bool {
        self.watched.is_empty() || self.watched.iter().any(|watched| watched == namespace)
    }

    fn set_in(&self, pod: &mut Value) {
        pod["containers"][0]["image"] = self.image.clone().into();
        if !self.pull_secrets.is_empty() {
            pod["imagePullSecrets"] = self.pull_secrets.iter().map(|name| json!({ "name": name })).collect();
        }
        let watch = (!self.watched.is_empty()).then(|| format!("{WATCH_FLAG}={}", self.watched.join(",")));
        if watch.is_some() || self.other_flags.is_some() {
            pod["containers"][0]["args"] = watch.iter().chain(self.other_flags.iter().flatten()).cloned().collect();
        }
    }
}

/// In the order in which they are applied.
pub fn objects(namespace: &str, settings: &Settings) -> Result<Vec<DynamicObject>> {
    for name in settings.watched.iter().map(String::as_str).chain([namespace]) {
        ensure!(is_object_name(name), "{name:?} is no namespace's name");
    }
    for name in &settings.pull_secrets {
        ensure!(is_object_name(name), "{name:?} is no Secret's name");
    }
    let image = &settings.image;
    ensure!(!image.is_empty() && !image.contains(char::is_whitespace), "{image:?} is no image's name");
    let base = concat!(
        include_str!("../../../controller/deploy/base/namespace.yaml"),
        "---\n",
        include_str!("../../../controller/deploy/base/controller.yaml")
    );
    let monitor = include_str!("../../../controller/deploy/base/service-monitor.yaml");
    let base = if settings.has_monitor { format!("{base}---\n{monitor}") } else { base.into() };
    let base = base.replace(DEFAULT_NAMESPACE, &Value::from(namespace).to_string());
    let mut objects =
        vec![solrcloud_crd::definition(), solrcloud_crd::backup_definition(), solrcloud_crd::exporter_definition()];
    for mut object in serde_saphyr::from_multiple::<Value>(&base)? {
        if let Some(pod) = object.pointer_mut("/spec/template/spec") {
            settings.set_in(pod);
        }
        let grants_everywhere = object["kind"] == "ClusterRoleBinding" && object["metadata"]["name"] == NAME;
        if grants_everywhere && !settings.watched.is_empty() {
            object["kind"] = "RoleBinding".into();
            objects.extend(settings.watched.iter().map(|watched| {
                object["metadata"]["namespace"] = watched.clone().into();
                object.clone()
            }));
        } else {
            objects.push(object);
        }
    }
    Ok(objects.into_iter().map(serde_json::from_value).collect::<Result<_, _>>()?)
}

pub fn kind(object: &DynamicObject) -> &str {
    object.types.as_ref().map_or("", |types| &types.kind)
}

/// As kubectl prints it, with the namespace of a binding, because several have one name.
pub fn title(object: &DynamicObject) -> String {
    let place = object.namespace().filter(|_| kind(object) == "RoleBinding").map(|it| format!(" in {it}"));
    format!("{}/{}{}", kind(object).to_lowercase(), object.name_any(), place.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn installed(settings: &Settings) -> Settings {
        let deployment = objects("ops", settings).unwrap().into_iter().find(|it| kind(it) == "Deployment").unwrap();
        Settings::of(&serde_json::from_value(deployment.data["spec"]["template"]["spec"].clone()).unwrap())
    }

    #[test]
    fn the_settings_can_be_read_back_from_the_deployment() {
        let settings = Settings {
            image: "example.com/solr@sha256:00".into(),
            pull_secrets: vec!["login".into()],
            watched: vec!["a".into(), "b".into()],
            other_flags: Some(vec!["--zookeeper-operator".into()]),
            has_monitor: false,
        };
        assert_eq!(installed(&settings), settings);
        assert_eq!(installed(&Settings::default()), Settings::default());
    }

    #[test]
    fn namespaces_are_read_from_a_flag_in_two_words() {
        let pod = json!({ "containers": [{ "name": "controller", "args": ["--watch-namespaces", "a,b"] }] });
        let settings = Settings::of(&serde_json::from_value(pod).unwrap());
        assert_eq!(["a", "b", "c"].map(|it| settings.watches(it)), [true, true, false]);
        assert_eq!(settings.other_flags, Some(Vec::new()));
    }

    #[test]
    fn a_controller_for_chosen_namespaces_gets_its_role_only_there() {
        let settings = Settings { watched: vec!["a".into(), "b".into()], ..Settings::default() };
        let objects = objects("ops", &settings).unwrap();
        let bindings: Vec<_> = objects.iter().filter(|it| it.data["roleRef"]["name"] == NAME).map(title).collect();
        assert_eq!(bindings, ["rolebinding/solrcloud-controller in a", "rolebinding/solrcloud-controller in b"]);
    }
}
