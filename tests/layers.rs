//! Each module of the library imports only those in the layers below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. The modules of one layer do not import each other.
const LAYERS: &[&[&str]] = &[
    &["hint"],
    &["error", "float", "handle", "host", "limits", "rules", "traps", "unwind"],
    &["spec", "text"],
    &["store"],
    &["registry"],
    &["cocos", "native", "sync", "diagnostics"],
    &["dispatch"],
    &["ffi"],
    &["lib"],
];

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

fn files_in(path: PathBuf) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_in(entry.unwrap().path())).collect()
}

#[test]
fn imports_point_only_downwards() {
    let mut imports = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        for file in files_in(path.clone()) {
            for rest in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let imported = rest.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
                let is_allowed = imported == module || layer_of(imported) < layer_of(module);
                assert!(is_allowed, "{} imports `{imported}`", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}
