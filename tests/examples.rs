//! The programs in `examples/` run, and the Chrome traces that they write are valid.

mod support;

use std::io::{self, Write};
use std::process::Command;

use serde_json::Value;

#[test]
fn the_examples_run() {
    let printed = support::make(&["group/examples"]);
    for line in printed.lines().filter(|line| line.starts_with("LEFT OUT")) {
        // Unlike `eprintln!`, this is shown when the test passes.
        writeln!(io::stderr(), "{line}").unwrap();
    }
}

/// The names of the slices that `program` traces, in order of their start, with their depth.
fn slices(program: &str) -> Vec<(usize, String)> {
    let output = Command::new(support::program(program)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    // A name that ends in an escaped backslash is valid JSON, but Perfetto rejects it.
    assert!(!output.stdout.windows(5).any(|bytes| bytes == br#"\\"},"#));
    let events: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();

    let (mut slices, mut open, mut now) = (Vec::new(), Vec::new(), 0);
    for event in events.iter().filter(|event| event["ph"] != "M") {
        let (name, time) = (event["name"].as_str().unwrap(), event["ts"].as_u64().unwrap());
        assert!(time >= now);
        now = time;
        if event["ph"] == "B" {
            slices.push((open.len(), name.to_owned()));
            open.push(name);
        } else {
            assert_eq!((event["ph"].as_str(), open.pop()), (Some("E"), Some(name)));
        }
    }
    assert!(open.is_empty());
    slices
}

fn frame(calls: &[&str]) -> Vec<(usize, String)> {
    let calls = calls.iter().map(|&name| (1, name.to_owned()));
    [(0, "tick".to_owned())].into_iter().chain(calls).collect()
}

#[test]
fn the_chrome_trace_has_a_slice_for_each_call() {
    let plain = frame(&["World.step", "AI.move"]);
    let hitch = frame(&["World.step", "AI.move", "Level.autosave"]);
    let planning = frame(&["World.step", "AI.move", "AI.plan"]);
    let expected = [plain.clone(), hitch, planning, plain.clone(), plain].concat();
    assert_eq!(slices("examples/chrome_trace"), expected);
}

#[test]
fn any_name_stays_a_string_in_the_chrome_trace() {
    let long = format!(r#""\x09.{}..."#, r"\\".repeat(62));
    let expected = frame(&[
        r#""\x09."}]\\"x"#,
        r#""\x09.%s%n"#,
        r#""\x09.\\"#,
        r#""\x09.\x0A\x00\x7F"#,
        r#""\x09.\xFF猫"#,
        &long,
        "(post)",
    ]);
    assert_eq!(slices("examples/awkward_trace"), expected);
}
