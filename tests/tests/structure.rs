//! The shape of the code: imports run one way, and decisions touch neither a client nor a clock.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

/// What reaches outside the process, or reads a clock. The core's manifest keeps the clients out.
const IMPURE: [&str; 9] = [
    "std::env",
    "std::fs",
    "std::io",
    "std::process",
    "std::thread",
    "std::net::TcpStream",
    "std::time::Instant",
    "std::time::SystemTime",
    "std::net::ToSocketAddrs",
];

type Module = Vec<String>;

/// Every path that a file names outside its tests, with `use` groups spelled out.
#[derive(Default)]
struct Paths(BTreeSet<Module>);

impl Paths {
    fn of(source: &str) -> BTreeSet<Module> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(source).unwrap());
        paths.0
    }

    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_use(&with(&path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.insert(with(ident));
            }
            syn::UseTree::Glob(_) => drop(self.0.insert(prefix.to_vec())),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.0.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments =
            call.parse_body_with(syn::punctuated::Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The paths that each module of a crate names.
fn modules(folder: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let source = root().join(folder);
    let mut found = BTreeMap::new();
    let mut waiting = vec![source.clone()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() && !path.ends_with("tests") {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.to_string_lossy().ends_with("tests.rs") {
            let name = path.strip_prefix(&source).unwrap().with_extension("");
            let parts = name.iter().map(|part| part.to_str().unwrap().to_owned());
            let module = parts.filter(|part| !["mod", "lib", "main"].contains(&part.as_str())).collect();
            found
                .entry(module)
                .or_insert_with(BTreeSet::new)
                .extend(Paths::of(&std::fs::read_to_string(path).unwrap()));
        }
    }
    found
}

/// For each module, the other modules of its crate that it imports from.
fn imports(modules: &BTreeMap<Module, BTreeSet<Module>>) -> BTreeMap<Module, BTreeSet<Module>> {
    let target = |from: &Module, path: &Module| {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let full = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            "self" => [from, &path[1..]].concat(),
            "super" => [&from[..from.len().saturating_sub(ups)], &path[ups..]].concat(),
            _ => Some([&from[..], path].concat()).filter(|full| modules.contains_key(&full[..=from.len()]))?,
        };
        (0..=full.len())
            .rev()
            .map(|length| full[..length].to_vec())
            .find(|it| modules.contains_key(it))
            .filter(|it| it != from)
    };
    modules
        .iter()
        .map(|(from, paths)| (from.clone(), paths.iter().filter_map(|path| target(from, path)).collect()))
        .collect()
}

/// The modules that are on a circle of imports, or between two.
fn on_circles(mut imports: BTreeMap<Module, BTreeSet<Module>>) -> Vec<String> {
    loop {
        let before = imports.clone();
        imports.retain(|module, targets| {
            targets.iter().any(|it| before.contains_key(it)) && before.values().any(|it| it.contains(module))
        });
        if imports.len() == before.len() {
            return imports.keys().map(|module| module.join("::")).collect();
        }
    }
}

fn impurities(paths: &BTreeSet<Module>) -> Vec<String> {
    let is_impure = |path: &&Module| {
        let is_under = |name: &&str| path.starts_with(&name.split("::").map(Into::into).collect::<Module>());
        IMPURE.iter().any(is_under) || path.last().is_some_and(|last| last == "now")
    };
    paths.iter().filter(is_impure).map(|path| path.join("::")).collect()
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let circles = ["crd/src", "core/src", "solr/src", "controller/src", "cmd/src", "tests/src"]
        .map(|it| on_circles(imports(&modules(it))));
    assert!(circles.iter().all(Vec::is_empty), "{circles:?}");
}

#[test]
fn support_knows_no_feature_and_no_feature_knows_the_decision() {
    for (from, targets) in imports(&modules("core/src")).iter().filter(|(it, _)| !it.is_empty() && it[0] != "testing") {
        for to in targets.iter().filter(|to| to.first().is_some_and(|first| *first != from[0])) {
            let is_a_preview = from.last().is_some_and(|last| last == "preview");
            assert!(from[0] != "support" && (to[0] != "decision" || is_a_preview), "{from:?} imports {to:?}");
        }
    }
}

#[test]
fn the_core_has_no_file_and_no_clock() {
    for (module, paths) in
        modules("core/src").iter().filter(|(it, _)| it.first().is_none_or(|first| first != "testing"))
    {
        assert_eq!(impurities(paths), [""; 0], "{module:?}");
    }
}

#[test]
fn the_architecture_page_names_every_part_of_the_core() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let diagram = page.lines().skip_while(|line| *line != "core/src/").skip(1).take_while(|line| line.starts_with(' '));
    let named: BTreeSet<_> =
        diagram.filter_map(|line| line.trim().split(['/', '.']).next()).map(String::from).collect();
    let parts = modules("core/src").into_keys().filter_map(|module| module.into_iter().next());
    assert_eq!(named, parts.filter(|part| part != "testing").collect());
}

#[test]
fn the_checks_notice_a_circle_and_a_clock() {
    let module = |name: &str, source| (vec![name.to_owned()], Paths::of(source));
    let circle = [
        module("a", "use crate::{b::B};"),
        module("b", "fn f() { g!(super::a::A); }"),
        module("c", "use crate::a::A;"),
    ];
    assert_eq!(on_circles(imports(&circle.into())), ["a", "b"]);
    assert_eq!(
        impurities(&Paths::of("use std::{fs, fmt}; fn f() { Timestamp::now(); }")),
        ["Timestamp::now", "std::fs"]
    );
}
