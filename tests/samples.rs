//! Every C and C++ sample in `README.md` and `docs/*.md` compiles.
//!
//! - A block tagged `c` or `cpp` is a file of its own.
//! - Lines of the form `<!-- before: code -->` and `<!-- after: code -->` around it add hidden code.
//! - One with a `main` is run. If the next block is tagged `text output`, it must print just that.
//! - One tagged `cpp FOLDER` is compiled against that folder of `dropin/` and the engine's stand-in.

mod support;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, mem};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

#[derive(Debug, Default, PartialEq)]
struct Sample {
    line: usize,
    tag: String,
    code: String,
    output: Option<String>,
}

fn hidden_code(html: &str, side: &str) -> Option<String> {
    let code = html.trim().strip_prefix("<!-- ")?.strip_prefix(side)?.strip_suffix("-->")?;
    Some(format!("{code}\n"))
}

fn samples(markdown: &str) -> Vec<Sample> {
    let mut found: Vec<Sample> = Vec::new();
    let (mut before, mut tag, mut text) = (String::new(), String::new(), String::new());
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Html(html) => {
                before.extend(hidden_code(&html, "before: "));
                if let Some(code) = hidden_code(&html, "after: ") {
                    found.last_mut().expect("`after` follows a sample").code += &code;
                }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                (tag, text) = (info.to_lowercase(), String::new());
            }
            Event::Text(part) => text += &part,
            Event::End(TagEnd::CodeBlock) => {
                let (tag, text) = (mem::take(&mut tag), mem::take(&mut text));
                let language = tag.split(' ').next().unwrap();
                if tag == "text output" {
                    found.last_mut().expect("output follows a sample").output = Some(text);
                } else if ["c", "cpp", "c++", "cxx", "cc", "h", "hpp"].contains(&language) {
                    let line = markdown[..range.start].matches('\n').count() + 1;
                    let code = mem::take(&mut before) + &text;
                    found.push(Sample { line, tag, code, output: None });
                }
            }
            _ => {}
        }
    }
    found
}

/// The compiler for a sample, to be run in `ffi-tests`, and the extension of its file.
fn compiler(tag: &str) -> (Command, &'static str) {
    let engine = |version: &str| {
        let print =
            format!("flags: ; @echo $(dropin_flags.{version}) $(dropin_language.{version})");
        format!("-std=c++11 {}", support::make(&["--eval", &print, "flags"]))
    };
    let flags = match tag {
        "c" => "-std=c99".to_owned(),
        "cpp" => "-std=c++11".to_owned(),
        "cpp 2.0.4" => engine("2.0.4"),
        "cpp 2.1.3-2.2.6" => engine("2.2.3"),
        "cpp 3.16-4.0" => engine("4.0"),
        _ => panic!("tag the sample `c`, `cpp` or `cpp FOLDER`, not `{tag}`"),
    };
    let (variable, default, extension) =
        if tag == "c" { ("CC", "cc", "c") } else { ("CXX", "c++", "cpp") };
    let program = env::var(variable).unwrap_or_else(|_| default.to_owned());
    let mut words = program.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.current_dir(support::root().join("ffi-tests")).args(words);
    command.args(flags.split_whitespace()).args(["-I../include", "-Wall", "-Wextra", "-Werror"]);
    command.args(["-Wno-unused-function", "-Wno-unused-variable"]);
    (command, extension)
}

fn check(page: &str, sample: &Sample) {
    let folder = support::out_dir().join("samples");
    fs::create_dir_all(&folder).unwrap();
    let (mut compiler, extension) = compiler(&sample.tag);
    let program = folder.join(format!("{page}-line-{}", sample.line));
    let source = program.with_extension(extension);
    fs::write(&source, &sample.code).unwrap();
    compiler.arg(&source);

    if !sample.code.contains("int main(") || sample.tag.contains(' ') {
        assert!(sample.output.is_none(), "{} is not run, so it has no output", source.display());
        support::run(compiler.arg("-fsyntax-only"));
        return;
    }
    let libraries = support::library_dir();
    compiler.arg("-L").arg(&libraries).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&libraries);
    support::run(compiler.args(["-lccsched", "-pthread", "-o"]).arg(&program));
    // Cargo's own path may lead to an older library first.
    let printed = support::run(Command::new(&program).env("LD_LIBRARY_PATH", &libraries));
    if let Some(output) = &sample.output {
        assert_eq!(&printed, output, "the output of {}", source.display());
    }
}

#[test]
fn the_samples_in_the_manual_compile_and_run() {
    let folders = [support::root().to_owned(), support::root().join("docs")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    let mut checked = 0;
    for page in paths.iter().filter(|path| path.extension().is_some_and(|end| end == "md")) {
        for sample in samples(&fs::read_to_string(page).unwrap()) {
            check(&page.file_stem().unwrap().to_string_lossy(), &sample);
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn samples_are_found_with_their_hidden_code_and_output() {
    let page = "```sh\nmake\n```\n<!-- before: a -->\n<!-- before: b -->\n```c\nc\n```\n\
                <!-- after: d -->\n\n```text output\ne\n```\n- item\n\n  ```cpp 2.0.4\n  f\n  ```\n";
    let first = Sample {
        line: 6,
        tag: "c".into(),
        code: "a \nb \nc\nd \n".into(),
        output: Some("e\n".into()),
    };
    let second = Sample { line: 16, tag: "cpp 2.0.4".into(), code: "f\n".into(), output: None };
    assert_eq!(samples(page), [first, second]);
}
