use std::fs;

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../controller/deploy/crds/solrclouds.yaml");

#[test]
fn the_committed_crd_is_the_one_that_the_types_generate() {
    let yaml = serde_saphyr::to_string(&solrcloud_crd::definition()).unwrap();
    let generated = format!("# Generated from crd/src by `make generate`.\n{yaml}");
    if std::env::var_os("GENERATE").is_some() {
        fs::write(COMMITTED, &generated).unwrap();
    }
    assert!(fs::read_to_string(COMMITTED).unwrap() == generated, "the CRD has drifted: run `make generate`");
}

/// kubectl stores the manifest there as compact JSON, whatever form the file has.
#[test]
fn the_crd_fits_the_annotation_that_kubectl_apply_writes() {
    let size = solrcloud_crd::definition().to_string().len();
    assert!(size < 256 * 1024, "{size} bytes");
}
