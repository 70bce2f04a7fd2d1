//! Imports point down: between the crate's modules, and between the files of one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

type Graph = BTreeMap<String, BTreeSet<String>>;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// Without comments and tests.
fn code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first name of each path that follows a prefix such as `crate::`.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (start, _) in code.match_indices(prefix).filter(|(start, _)| !code[..*start].ends_with("::")) {
        let rest = &code[start + prefix.len()..];
        match rest.strip_prefix('{') {
            Some(list) => {
                names.extend(list[..list.find('}').unwrap()].split(',').filter_map(|path| words(path).next()))
            }
            None => names.extend(words(rest).next()),
        }
    }
    names
}

/// Each file below a path, with how many folders down its module is.
fn files(path: &Path, depth: usize) -> Vec<(String, usize)> {
    if path.is_file() {
        return vec![(code(path), depth - usize::from(path.ends_with("mod.rs")))];
    }
    path.read_dir().unwrap().flat_map(|entry| files(&entry.unwrap().path(), depth + 1)).collect()
}

/// Which of a folder's modules use which, directly or through what the folder hands on from them.
fn imports(folder: &Path, module: &str) -> Graph {
    let front = if module == "crate::" { "lib.rs" } else { "mod.rs" };
    let mut members = BTreeMap::new();
    for path in
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(front))
    {
        members.insert(path.file_stem().unwrap().to_string_lossy().into_owned(), path);
    }
    let mut homes: BTreeMap<String, String> =
        members.keys().map(|name| (name.clone(), name.clone())).collect();
    for statement in
        code(&folder.join(front)).split(';').filter_map(|statement| Some(statement.split_once("use ")?.1))
    {
        let mut home = None;
        for word in words(statement).take_while(|word| !["crate", "super"].contains(word)) {
            match home {
                Some(home) if !members.contains_key(word) => {
                    drop(homes.insert(word.to_owned(), String::from(home)))
                }
                _ if members.contains_key(word) && statement.contains(&format!("{word}::")) => {
                    home = Some(word)
                }
                _ => {}
            }
        }
    }
    let mut graph = Graph::new();
    for (name, path) in &members {
        for (code, depth) in files(path, 1) {
            let used = [names_after(&code, module), names_after(&code, &"super::".repeat(depth))].concat();
            let used = used.into_iter().filter_map(|used| homes.get(used)).filter(|home| *home != name);
            graph.entry(name.clone()).or_default().extend(used.cloned());
        }
    }
    graph
}

/// What is left once everything that imports nothing has been taken away, again and again.
fn cycles(mut graph: Graph) -> Graph {
    while let Some(leaf) = graph.iter().find(|(_, used)| used.iter().all(|name| !graph.contains_key(name))) {
        let leaf = leaf.0.clone();
        graph.remove(&leaf);
    }
    graph
}

fn assert_no_cycles(folder: &Path, module: &str) {
    assert_eq!(cycles(imports(folder, module)), Graph::new(), "in {module}");
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        assert_no_cycles(&path, &format!("{module}{}::", path.file_name().unwrap().display()));
    }
}

/// The modules of `src`, lowest first. `docs/architecture.md` says what each holds.
const ORDER: [&str; 13] = [
    "base",
    "asset",
    "animation",
    "formats",
    "lod",
    "character",
    "human",
    "crowd",
    "scene",
    "export",
    "labels",
    "render",
    "app",
];

/// Each import of a module from one that is above it.
fn upward_imports(graph: &Graph) -> Vec<(&str, &str)> {
    let rank = |name: &str| ORDER.iter().position(|known| *known == name);
    let edges = graph.iter().flat_map(|(from, used)| used.iter().map(move |to| (from.as_str(), to.as_str())));
    edges.filter(|(from, to)| rank(to) > rank(from)).collect()
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn each_module_imports_only_from_those_below_it() {
    let mut graph = imports(&source(), "crate::");
    graph.remove("main");
    assert_eq!(BTreeSet::from_iter(graph.keys().map(String::as_str)), BTreeSet::from(ORDER));
    assert_eq!(upward_imports(&graph), []);
    // The imports are really found, and one that points up is really reported.
    assert!(graph["render"].contains("crowd") && graph["crowd"].contains("asset"));
    graph.get_mut("asset").unwrap().insert("formats".to_owned());
    assert_eq!(upward_imports(&graph), [("asset", "formats")]);
    assert!(!cycles(graph).is_empty());
}

#[test]
fn no_folder_has_an_import_cycle() {
    assert_no_cycles(&source(), "crate::");
}
