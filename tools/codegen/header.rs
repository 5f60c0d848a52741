//! Generates the C header from `src/ffi`.

use std::{fs, path::Path};

pub fn generate(out: &Path) {
    let mut config =
        cbindgen::Config::from_file("tools/codegen/cbindgen.toml").expect("a valid config");
    config.header =
        Some(fs::read_to_string("tools/codegen/manual.h.in").expect("the header's manual"));
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .with_src("src/limits.rs")
        .generate()
        .expect("cbindgen reads src/ffi")
        .write(&mut text);
    let text = String::from_utf8(text).expect("the sources are UTF-8").replace("\r\n", "\n");
    fs::write(out.join("ccsched.h"), tidy(&text)).expect("OUT_DIR is writable");
}

/// Makes cbindgen's output easier to read.
fn tidy(text: &str) -> String {
    let mut items: Vec<String> = text.split("\n\n").map(fold_comments).collect();
    // cbindgen puts constants of a named type behind the structs; they belong with the others.
    let is_constant = |item: &String| item.starts_with("/**") && item.contains("\n#define ");
    let first = items.iter().position(is_constant).expect("there are constants");
    items[first..].sort_by_key(|item| !is_constant(item));
    items
        .join("\n\n")
        .replace(" 4294967295\n", " 4294967295u\n")
        .replace("typedef struct ", "typedef\0")
        .replace("struct ccsched_", "ccsched_")
        .replace('\0', " struct ")
}

/// Puts each comment of one line on one line.
fn fold_comments(item: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in item.lines() {
        if let [.., open, words] = &mut lines[..]
            && line.trim() == "*/"
            && open.trim() == "/**"
        {
            *open += &format!("{} */", words.trim_start().trim_start_matches('*'));
            lines.pop();
        } else {
            lines.push(line.to_owned());
        }
    }
    lines.join("\n") + if item.ends_with('\n') { "\n" } else { "" }
}
