//! The recorded traces, and the replayer's own tests.

mod support;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

#[test]
fn all_traces_match_on_every_vector_path() {
    let printed = support::make(&["group/replayer"]);
    #[cfg(target_arch = "x86_64")]
    let paths = [
        ("sse2", true),
        ("avx2", is_x86_feature_detected!("avx2")),
        ("avx512", is_x86_feature_detected!("avx512f")),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let paths = [("neon", cfg!(target_arch = "aarch64"))];
    for (path, _) in paths.into_iter().filter(|&(_, here)| here).chain([("plain", true)]) {
        assert!(printed.contains(&format!("all traces match on the {path} path")), "{path}");
    }
}

fn replay(scenario: &[u8]) -> Output {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| support::program("replayer/replay"));
    let mut command = Command::new(&*PROGRAM);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(scenario).unwrap();
    child.wait_with_output().unwrap()
}

fn trace(scenario: &str) -> String {
    let output = replay(scenario.as_bytes());
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn line_ends_blanks_and_a_byte_order_mark_do_not_matter() {
    let plain = "profile native\ncase a\nupdate t1 -1\ntick 0.25 2\nexpect\n9 no such line\n";
    for scenario in [
        plain.to_owned(),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', " # remark\n\n\t"),
        plain.replace(' ', " \t "),
        plain.replace("0.25", "+2.5E-1"),
        format!("\u{feff}{}", plain.trim_end()),
    ] {
        assert_eq!(trace(&scenario), "case a\n1 t1.update 0.25\n2 t1.update 0.25\n");
    }
}

#[test]
fn a_line_that_cannot_be_read_is_named_and_nothing_is_played() {
    for (line, message) in [
        ("tock 1", "unknown command 'tock'"),
        ("\u{1b}[2J", "unknown command '\\x1b[2J'"),
        ("tick", "expected a dt, found the end of the line"),
        ("tick 0,25", "expected a dt (a number such as 0.25), found '0,25'"),
        ("tick 0x10", "found '0x10'"),
        ("tick 1\0", "found '1\\x00'"),
        ("tick -", "found '-'"),
        ("tick 1 -1", "expected a number of ticks"),
        ("tick 1 18446744073709551616", "expected a number of ticks"),
        ("tick 1 2 3", "expected the end of the line, found '3'"),
        ("update t1 2147483648", "expected a priority"),
        ("update t1 -2147483649", "expected a priority"),
        ("update t01 0", "expected a target such as t1, found 't01'"),
        ("update t4294967296 0", "expected a target"),
        ("timer t1.s8 0 0 0", "expected a timer"),
        ("timer t1.update 0 0 0", "expected a timer"),
        ("timer t1.s0 0 4294967296 0", "expected 'forever' or a repeat count"),
        ("timer t1.k0 0 0 0", "cocos2 has no string keys"),
        ("on t1 1 unpost", "expected a callback"),
        ("on p1 0 unpost", "expected 'each' or a call"),
        ("on p1 1", "expected a command, found the end of the line"),
        ("case", "expected the name of the case"),
        ("profile native", "'profile' comes once"),
    ] {
        let output = replay(format!("profile cocos2\r\n\r\ncase a\r\n{line}\r\n").as_bytes());
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.starts_with("replay: line 4: ") && said.contains(message), "{line}: {said}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{line}");
    }
}

#[test]
fn a_file_with_the_wrong_outline_is_refused() {
    for (scenario, message) in [
        (&b""[..], "line 1: expected 'profile', found the end of the input"),
        (b"case a\n", "line 1: expected 'profile' first, found 'case'"),
        (
            b"profile cocos4\n",
            "line 1: expected cocos2, cocos3.0, cocos3.2, cocos3.8, cocos3.15, cocos3, axmol or \
             native, found 'cocos4'",
        ),
        (b"profile native\ntick 1\n", "line 2: expected 'case', found 'tick'"),
        (b"profile native\ncase a\nheld? t1\n", "line 3: 'held?' is only for cocos2"),
        (b"\xff\xfep\0", "line 1: this is UTF-16; save it as UTF-8"),
    ] {
        let output = replay(scenario);
        assert_eq!(String::from_utf8_lossy(&output.stderr), format!("replay: {message}\n"));
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn a_refused_tick_is_not_counted() {
    for profile in ["cocos2", "cocos3", "native"] {
        let scenario = format!(
            "profile {profile}\ncase a\nupdate t1 0\non t1.update 1 tick 1\n\
             on t1.update 1 paused? t1\ntick nan\ntick inf\ntick 1e300\nscale nan\ntick 0.5 2\n"
        );
        assert_eq!(trace(&scenario), "case a\n1 t1.update 0.5\n1 paused? t1 no\n2 t1.update 0.5\n");
    }
}

#[test]
fn numbered_commands_run_before_those_for_each_call() {
    let scenario = "profile native\ncase a\nupdate t4294967295 0\ntick 1e-5\n\
        on t4294967295.update each paused? t1\non t4294967295.update 2 on p1 1 paused? t3\n\
        on t4294967295.update 2 paused? t2\npost p1\ntick 1e-5\n";
    let expected = "case a\n1 t4294967295.update 9.99999975e-06\n\
        2 t4294967295.update 9.99999975e-06\n2 paused? t2 no\n2 paused? t1 no\n2 p1\n2 paused? t3 no\n";
    assert_eq!(trace(scenario), expected);
}

#[test]
fn thousands_of_targets_and_a_million_ticks_are_played() {
    let mut scenario = "profile native\ncase crowd\n".to_owned();
    scenario.extend((0..5000).map(|n| format!("timer t{n}.k{n} 0 0 {}\n", n + 1)));
    scenario += "tick 1 5000\ncase long\ntimer t1.s0 250000 forever 0\ntick 0.25 1000000\n";
    let mut expected = "case crowd\n".to_owned();
    expected.extend((0..5000).map(|n| format!("{0} t{n}.k{n} {0}\n", n + 1)));
    expected += "case long\n1000000 t1.s0 250000\n";
    assert_eq!(trace(&scenario), expected);
}
