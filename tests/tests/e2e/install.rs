use serde_json::{Value, json};
use solrcloud_core::support::json::text;
use solrcloud_tests::cloud::{Cloud, manifest};
use solrcloud_tests::controller;
use solrcloud_tests::shell::{eventually, feed, run, throughout};

fn objects(line: &str) -> Vec<Value> {
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(&run(line).ok()).unwrap();
    objects.retain(|object| object["kind"] != "Namespace");
    objects.sort_by_key(|object| format!("{} {}", object["kind"], text(&object["metadata"]["name"])));
    objects
}

#[test]
#[ignore = "needs the lab's helm and kubectl: make e2e"]
fn the_plugin_helm_and_kustomize_install_the_same_objects() {
    let by_plugin = objects("kubectl solr install --dry-run");
    assert!(by_plugin == objects("helm template solr controller/deploy --include-crds -n solr-system"));
    assert!(by_plugin == objects("kubectl kustomize controller/deploy"));
    let by_helm =
        objects("helm template solr controller/deploy --include-crds -n solr-system --set watchNamespaces={search}");
    assert!(by_helm == objects("kubectl kustomize examples/one-namespace"));
    assert!(by_helm == objects("kubectl solr install --dry-run --watch-namespaces search"));
    // A second manager conflicts if the API server stores anything else than it was given.
    run("kubectl apply --server-side --dry-run=server -f controller/deploy/crds").ok();
}

#[test]
#[ignore = "needs the lab: make e2e"]
fn installing_again_by_mistake_leaves_the_controller_as_it_is() {
    let image = controller::image();
    run("kubectl solr install -n default").says(1, "add -n solr-system");
    run("kubectl solr install").says(0, &image);
    assert_eq!(controller::image(), image);
}

#[test]
#[ignore = "needs the lab: make e2e"]
fn a_stopped_leader_hands_over() {
    controller::scale(2);
    eventually(30, "a controller leads", || !controller::leader().is_empty());
    let first = controller::leader();
    run(&format!("kubectl delete pod {first} -n solr-system")).ok();
    eventually(10, "another leads before the lease would expire", || {
        ![first.as_str(), ""].contains(&controller::leader().as_str())
    });
    controller::scale(2);
}

mod long {
    use super::*;

    #[test]
    #[ignore = "needs the lab: make e2e-long"]
    fn a_controller_for_chosen_namespaces_needs_and_touches_no_other() {
        struct Reinstall(String);
        impl Drop for Reinstall {
            fn drop(&mut self) {
                drop(run("kubectl delete deployment solrcloud-controller -n solr-system --cascade=foreground"));
                drop(run(&format!("kubectl solr install --image {} --all-namespaces", self.0)));
                controller::scale(2);
            }
        }
        let (chosen, other, reinstall) =
            (Cloud::empty("chosen"), Cloud::empty("other"), Reinstall(controller::image()));
        controller::scale(0);
        run("kubectl delete clusterrolebinding solrcloud-controller").ok();
        let values = format!("--set image={} --set watchNamespaces={{{}}}", reinstall.0, chosen.namespace);
        feed("kubectl apply -f -", &run(&format!("helm template solr controller/deploy -n solr-system {values}")).ok())
            .ok();
        for cloud in [&chosen, &other] {
            cloud.apply(&manifest(json!({ "replicas": 1 }))).ok();
        }
        chosen.ready();
        throughout(1, "the other namespace is left alone", || {
            other.kubectl("get statefulsets -o name").ok().is_empty()
        });
    }
}
