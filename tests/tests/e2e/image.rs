//! What people install: the image in a registry with a login, and the files of `make release`.

use serde_json::{Value, json};
use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::controller;
use solrcloud_tests::peer::Peer;
use solrcloud_tests::shell::{Ran, eventually, quoted, run};

const REGISTRY: &str = "localhost:5001";
const LOGIN: &str = "REGISTRY_USER=ci REGISTRY_PASSWORD=push-and-pull";
const HTPASSWD: &str = "ci:$2b$04$J9Q7Z9EwIq.fCq4mHUDde.Knz/euoEWfASiOraAJwE4jl8Snf5FIa";

struct Release {
    folder: tempfile::TempDir,
    /// With its digest.
    image: String,
    /// Of the lab's own controller, which comes back afterwards.
    usual_image: String,
    _registry: Peer,
}

impl Release {
    fn publish() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().display().to_string();
        let config = json!({
            "version": "0.1",
            "http": { "addr": REGISTRY },
            "storage": { "filesystem": { "rootdirectory": format!("{home}/registry") } },
            "auth": { "htpasswd": { "realm": "test", "path": format!("{home}/htpasswd") } },
        });
        std::fs::write(format!("{home}/registry.json"), config.to_string()).unwrap();
        std::fs::write(format!("{home}/htpasswd"), HTPASSWD).unwrap();
        let registry = Peer::running(&format!("docker-registry serve {home}/registry.json >/dev/null 2>&1"));
        eventually(10, "the registry answers", || run(&format!("lab in curl --noproxy * {REGISTRY}")).code == Some(0));

        let push = |login: &str| run(&format!("lab in env ARCHES=amd64 {login} release/image {REGISTRY}/solr:test"));
        push("").says(1, "Log in with `crane auth login localhost:5001`");
        let image = push(LOGIN).ok().trim().to_owned();
        assert_eq!(push(LOGIN).ok().trim(), image, "the same programs give the same digest");
        run(&format!("env ARCHES=amd64 DIST={home}/dist release/files {image}")).ok();
        run(&format!("env -C {home}/dist sha256sum --check checksums.txt")).says(0, "install.yaml: OK");
        let release = Self { folder, image, usual_image: controller::image(), _registry: registry };
        let (manifest, archive) = (release.file("solr.yaml"), release.file("kubectl-solr_VERSION_linux_amd64.tar.gz"));
        let krew = format!("env KREW_ROOT={home}/krew KREW_NO_UPGRADE_CHECK=1 kubectl krew");
        run(&format!("git init {home}/index")).ok();
        run(&format!("{krew} index add default {home}/index")).ok();
        run(&format!("{krew} install --manifest {manifest} --archive {archive}")).says(0, "Installed plugin: solr");
        release
    }

    fn file(&self, name: &str) -> String {
        format!("{}/dist/{}", self.folder.path().display(), name.replace("VERSION", env!("CARGO_PKG_VERSION")))
    }

    /// The one that krew has installed.
    fn plugin(&self, line: &str) -> Ran {
        let kubectl = run("which kubectl").ok();
        run(&format!("env PATH={}/krew/bin {} solr {line}", self.folder.path().display(), kubectl.trim()))
    }

    /// A Job that runs the image's plugin, as an account that may not forward a port.
    fn job(&self, cloud: &Cloud, name: &str, args: &str) -> String {
        let security = json!({ "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "runAsNonRoot": true,
            "capabilities": { "drop": ["ALL"] }, "seccompProfile": { "type": "RuntimeDefault" } });
        let container = json!({ "name": "plugin", "image": self.image, "command": ["kubectl-solr"],
            "args": args.split(' ').collect::<Value>(), "securityContext": security });
        let pod =
            json!({ "containers": [container], "restartPolicy": "Never", "imagePullSecrets": [{ "name": "login" }] });
        let spec = json!({ "backoffLimit": 0, "template": { "spec": pod } });
        cloud
            .apply(&json!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": name }, "spec": spec }))
            .ok();
        let status = || cloud.get(&format!("job {name}"))["status"].take();
        eventually(60, "the Job ends", || ["succeeded", "failed"].iter().any(|count| status()[count] == 1));
        let log = cloud.kubectl(&format!("logs job/{name}")).ok();
        assert_eq!(status()["succeeded"], 1, "{log}");
        log
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        drop(run("helm uninstall solr -n solr-system --wait"));
        drop(run("kubectl solr uninstall --yes"));
        drop(run("kubectl delete secret login -n solr-system"));
        drop(run(&format!("kubectl solr install --image {} --all-namespaces", self.usual_image)));
    }
}

fn create_login(namespace: &str) {
    let login = format!("--docker-server {REGISTRY} --docker-username ci --docker-password push-and-pull");
    run(&format!("kubectl create secret docker-registry login -n {namespace} {login}")).ok();
}

fn bring_the_example_to_ready(cloud: &Cloud) {
    cloud.kubectl("apply -f examples/small.yaml").ok();
    cloud.ready();
}

fn may_delete_pods(namespace: &str) -> bool {
    let account = "system:serviceaccount:solr-system:solrcloud-controller";
    run(&format!("kubectl auth can-i delete pods -n {namespace} --as {account}")).code == Some(0)
}

fn a_job_calls_solr_with_its_service_account(release: &Release, cloud: &Cloud) {
    create_login(&cloud.namespace);
    cloud.kubectl("create role job --verb get,list --resource solrclouds,solrbackups,statefulsets,controllerrevisions,pods,services,events,persistentvolumeclaims").ok();
    cloud.kubectl(&format!("create rolebinding job --role job --serviceaccount {}:default", cloud.namespace)).ok();
    release.job(cloud, "create", "collection create titles --shards 2 --yes");
    assert_eq!(cloud.shards_of("titles").len(), 2);
    assert!(release.job(cloud, "status", "status").contains("2 shards in 1 collection, all healthy"));
}

#[test]
#[ignore = "needs the lab, and the programs of `make tools`: make e2e"]
fn the_image_is_installed_by_the_plugin_from_krew_and_by_the_packaged_chart() {
    let (release, cloud) = (Release::publish(), Cloud::empty("image"));
    let install = |flags: &str| release.plugin(&format!("install --image {} {flags}", release.image));
    install("--pull-secret login").says(1, "has no Secret login, and nothing was changed");
    install("--watch-namespaces nowhere").says(1, "no namespace nowhere, and nothing was changed");
    let refused = install("");
    assert!(refused.err.contains("The earlier controller goes on working."), "{refused:?}");
    refused.says(3, "--pull-secret");

    create_login(controller::NAMESPACE);
    install(&format!("--watch-namespaces {} --wait=false", cloud.namespace)).says(0, "earlier pods still need it");
    assert!(may_delete_pods("default"));
    install(&format!("--pull-secret login --watch-namespaces {}", cloud.namespace)).says(0, "controller is running");
    release.plugin("version").says(0, "Controller: 0.");
    release.plugin("install").says(0, &release.image);
    assert!(may_delete_pods(&cloud.namespace) && !may_delete_pods("default"));
    bring_the_example_to_ready(&cloud);
    a_job_calls_solr_with_its_service_account(&release, &cloud);

    let pods = cloud.uids();
    release.plugin("uninstall --dry-run").says(0, "deployment/solrcloud-controller");
    assert_eq!(controller::image(), release.image);
    release.plugin("uninstall --yes").says(0, "The controller is removed.");
    let kinds = "pods,deployments,services,serviceaccounts,leases,roles,rolebindings,clusterroles,clusterrolebindings";
    assert!(!run(&format!("kubectl get {kinds} -A -o name")).ok().contains("solrcloud-controller"));
    release.plugin("uninstall").says(0, "No controller is installed.");
    assert_eq!((cloud.uids(), cloud.shards_of("titles").len()), (pods, 2));
    cloud.kubectl("get solrcloud books").ok();
    drop(cloud);

    let objects = run(&format!("kubectl apply --dry-run=server -f {} -o yaml", release.file("install.yaml"))).ok();
    assert!(objects.contains(&release.image) && objects.contains("kind: CustomResourceDefinition"));
    let (chart, login) = (release.file("solrcloud-controller-VERSION.tgz"), "podSpec.imagePullSecrets[0].name=login");
    run(&format!("helm install solr {chart} -n solr-system --set {} --wait", quoted(login))).ok();
    assert_eq!(controller::image(), release.image);
    bring_the_example_to_ready(&Cloud::empty("chart"));
    release.plugin("uninstall --yes").says(1, "helm uninstall solr -n solr-system");
}
