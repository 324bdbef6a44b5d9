//! Which files of a crate use which, with re-exports followed to where an item is defined.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::tokens::{Names, Segments};

/// A file, and another that has an item that it uses.
pub type Import = (PathBuf, PathBuf);

/// The files of a crate, by the paths of their modules.
struct Modules(BTreeMap<Segments, (PathBuf, Names)>);

enum Target {
    Module(Segments),
    /// An item, by its module.
    Item(Segments),
}

/// The imports in the crate whose root is the file `root`. All files are given from `source`.
pub fn imports(source: &Path, root: &str) -> BTreeSet<Import> {
    let mut modules = Modules(BTreeMap::new());
    modules.load(source, root.into(), Vec::new());
    let mut imports = BTreeSet::new();
    for (module, (file, names)) in &modules.0 {
        for path in &names.uses {
            if let Some(Target::Item(other)) = modules.resolve(module, path)
                && other != *module
            {
                imports.insert((file.clone(), modules.0[&other].0.clone()));
            }
        }
    }
    imports
}

impl Modules {
    fn load(&mut self, source: &Path, file: PathBuf, module: Segments) {
        let names = Names::of(&fs::read_to_string(source.join(&file)).unwrap());
        let owns_folder = module.is_empty() || file.ends_with("mod.rs");
        let folder = if owns_folder { file.with_file_name("") } else { file.with_extension("") };
        for child in &names.children {
            let places = [folder.join(child).with_extension("rs"), folder.join(child).join("mod.rs")];
            let file = places.into_iter().find(|place| source.join(place).is_file());
            self.load(source, file.expect(child), inside(&module, child));
        }
        self.0.insert(module, (file, names));
    }

    /// What `path` means in `module`. `None` if it is local or from another crate.
    fn resolve(&self, module: &Segments, path: &[String]) -> Option<Target> {
        let mut at = module.clone();
        for (i, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => at.truncate(at.len().checked_sub(1)?),
                "self" => {}
                _ => match self.member(&at, name, i + 1 == path.len()) {
                    Some(Target::Module(inner)) => at = inner,
                    None if i > 0 => return Some(Target::Item(at)),
                    other => return other,
                },
            }
        }
        Some(Target::Module(at))
    }

    /// A child or an import of `module`. A function may have a module's name, and then ends its path.
    fn member(&self, module: &Segments, name: &str, is_last: bool) -> Option<Target> {
        let names = &self.0[module].1;
        let child = names.children.iter().find(|child| *child == name);
        let import = names.imports.iter().find(|(alias, _)| alias == name && name != "*");
        match (child, import) {
            (Some(_), Some((_, path))) if is_last => self.resolve(module, path),
            (Some(child), _) => Some(Target::Module(inside(module, child))),
            // As in `use proptest::proptest`, which would lead back to itself.
            (None, Some((_, path))) if path[0] == name => None,
            (None, import) => self.resolve(module, &import?.1),
        }
    }
}

fn inside(module: &[String], child: &str) -> Segments {
    [module, &[child.into()]].concat()
}
