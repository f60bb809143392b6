fn main() -> std::process::ExitCode {
    kubectl_solr::main()
}
