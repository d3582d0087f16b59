//! Imports run one way: between folders as docs/architecture.md lists them, and between files.

use crate::support::repo;
use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};
use syn::visit::{self, Visit};

type Module = Vec<String>;

/// What one file names, as written.
#[derive(Default)]
struct Names {
    used: Vec<Vec<String>>,
    /// A `pub use` only passes a name on.
    passed_on: BTreeMap<String, Vec<String>>,
}

fn flatten(tree: &syn::UseTree, above: &[String]) -> Vec<Vec<String>> {
    let with = |name: &syn::Ident| [above, &[name.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
            vec![with(ident)]
        }
        syn::UseTree::Glob(_) => vec![above.to_vec()],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|item| flatten(item, above)).collect(),
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let paths = flatten(&item.tree, &[]).into_iter();
        match item.vis {
            syn::Visibility::Inherited => self.used.extend(paths),
            _ => self.passed_on.extend(paths.map(|path| (path[path.len() - 1].clone(), path))),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Tests may reach anywhere.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !item.attrs.iter().any(|attribute| attribute.path().is_ident("test")) {
            visit::visit_item_fn(self, item);
        }
    }
}

/// The file that defines what `path` names in the file `from`, unless it is another crate's.
fn resolve(files: &BTreeMap<Module, Names>, from: &Module, path: &[String]) -> Option<Module> {
    let (mut at, mut found) = (from.clone(), false);
    for (index, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match (name.as_str(), files[&at].passed_on.get(name)) {
            ("crate", _) => at.clear(),
            ("super", _) => drop(at.pop()),
            ("self", _) => {}
            _ if files.contains_key(&child) => at = child,
            (_, Some(origin)) if found => return resolve(files, &at, &[origin, &path[index + 1..]].concat()),
            _ => break,
        }
        found = true;
    }
    found.then_some(at)
}

fn imports(root: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let root = Path::new(&repo(root)).canonicalize().unwrap();
    let pattern = format!("{}/**/*.rs", glob::Pattern::escape(root.to_str().unwrap()));
    let mut files = BTreeMap::new();
    for path in glob::glob(&pattern).unwrap().map(Result::unwrap).filter(|path| !path.ends_with("tests.rs")) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
        let mut names = Names::default();
        names.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
        files.insert(parts.filter(|part| !["mod", "lib", "main"].contains(&part.as_str())).collect(), names);
    }
    let of = |(module, names): (&Module, &Names)| {
        let used = names.used.iter().filter_map(|path| resolve(&files, module, path));
        (module.clone(), used.filter(|other| other != module && !other.is_empty()).collect())
    };
    files.iter().map(of).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for root in ["src", "probe/src"] {
        let mut left = imports(root);
        assert!(left.values().flatten().count() > 20, "the imports of {root} were not found");
        // What imports nothing that is left, or is imported by nothing, is on no circle.
        while let Some(end) = left.iter().find(|(file, used)| {
            used.iter().all(|other| !left.contains_key(other)) || left.values().all(|used| !used.contains(*file))
        }) {
            left.remove(&end.0.clone());
        }
        assert_eq!(left.keys().map(|module| module.join("/")).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn a_folder_imports_only_from_the_rows_above_it() {
    let page = fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Folder")).take_while(|line| line.starts_with('|'));
    let folders = table.enumerate().flat_map(|(row, line)| {
        line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(move |folder| (folder, row))
    });
    let rows: BTreeMap<_, _> = folders.collect();
    let row = |module: &Module| *rows.get(&*module[0]).unwrap_or_else(|| panic!("the map lacks {}", module[0]));
    let mut upwards = Vec::new();
    for (file, used) in imports("probe/src").iter().filter(|(file, _)| !file.is_empty()) {
        let against = used.iter().filter(|other| other[0] != file[0] && row(other) >= row(file));
        upwards.extend(against.map(|other| format!("{} imports {}", file.join("/"), other.join("/"))));
    }
    assert_eq!(upwards, [""; 0]);
}
