use std::path::Path;

use serde_json::Value;
use solrcloud_core::support::json::{items, text};
use solrcloud_tests::shell::{bin, run};

/// What krew's validator asks of a manifest with one platform.
fn assert_valid(manifest: &Value, archive: &str) {
    let (spec, platform) = (&manifest["spec"], &manifest["spec"]["platforms"][0]);
    assert_eq!(manifest["apiVersion"], "krew.googlecontainertools.github.com/v1alpha2");
    assert_eq!([&manifest["kind"], &manifest["metadata"]["name"]], ["Plugin", "solr"]);
    assert_eq!(spec["version"], concat!("v", env!("CARGO_PKG_VERSION")));
    assert!(text(&spec["shortDescription"]).lines().count() == 1 && !text(&spec["description"]).is_empty());
    assert_eq!(items(&spec["platforms"]).len(), 1);
    assert_eq!(platform["selector"], serde_json::json!({ "matchLabels": { "os": "linux", "arch": "amd64" } }));
    assert!(
        text(&platform["uri"]).starts_with("https://")
            && text(&platform["uri"]).ends_with(archive.rsplit('/').next().unwrap())
    );
    assert_eq!(platform["sha256"], run(&format!("sha256sum {archive}")).ok()[..64]);
    assert!(run(&format!("tar -tvf {archive}")).ok().lines().all(|entry| entry.starts_with('-')), "krew takes no link");
}

#[test]
#[ignore = "needs the lab's kubectl: make e2e"]
fn the_archive_installs_as_krew_would_install_it() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().display();
    let archive = run(&format!("env DIST={home} krew/package archive {}/kubectl-solr", bin())).ok().trim().to_owned();
    let file = run(&format!("env DIST={home} krew/package manifest")).ok().trim().to_owned();
    let manifest: Value = serde_saphyr::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    assert_valid(&manifest, &archive);

    if run("kubectl krew version").code == Some(0) {
        run(&format!(
            "env KREW_ROOT={home} KREW_NO_UPGRADE_CHECK=1 kubectl krew install --manifest {file} --archive {archive}"
        ))
        .ok();
    } else {
        eprintln!("krew is not on PATH, so its own install was skipped; unpacking as it would");
        run(&format!("mkdir {home}/store {home}/bin")).ok();
        run(&format!("tar -xzf {archive} -C {home}/store")).ok();
        run(&format!("ln -s {home}/store/{} {home}/bin/kubectl-solr", text(&manifest["spec"]["platforms"][0]["bin"])))
            .ok();
        assert!(Path::new(&format!("{home}/store/LICENSE")).exists());
    }
    let kubectl = run("which kubectl").ok();
    let installed = |line: &str| run(&format!("env -C / PATH={home}/bin {} solr {line}", kubectl.trim()));
    installed("--help").says(0, "Usage: kubectl solr");
    installed("install --dry-run").says(0, "kind: CustomResourceDefinition");
}
