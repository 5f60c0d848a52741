//! Holds the model itself to the recorded traces, so that agreeing with it means something.

use crate::harness::event::{Answer, Event};
use crate::harness::game::Line;
use crate::harness::program::*;
use crate::harness::{run_model, settings};
use ccsched::{CCSCHED_FLAG_PAUSED, CCSCHED_FOREVER};
use std::str::FromStr;

fn number<T: FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("{word:?} is not a number"))
}

fn name(word: &str) -> Name {
    match word.split_once('.') {
        Some((target, "update")) => Name::Update(number(&target[1..])),
        Some((target, selector)) => {
            let kind = if selector.starts_with('k') { Selector::Key } else { Selector::Function };
            Name::Timer(number(&target[1..]), kind(number(&selector[1..])))
        }
        None if word.starts_with('h') => Name::Script(number(&word[1..])),
        None => Name::Post(number(&word[1..])),
    }
}

fn commands(words: &[&str]) -> Vec<Op> {
    let flags = if words.last() == Some(&"paused") { CCSCHED_FLAG_PAUSED } else { 0 };
    let id = || number(&words[1][1..]);
    let timer = || match name(words[1]) {
        Name::Timer(target, selector) => (target, selector),
        other => panic!("{other:?} is not a timer"),
    };
    vec![match words[0] {
        "tick" => return vec![Op::Tick(number(words[1])); words.get(2).map_or(1, |n| number(n))],
        "timer" => Op::Timer(Timer {
            target: timer().0,
            selector: timer().1,
            interval: number(words[2]),
            repeat: if words[3] == "forever" { CCSCHED_FOREVER } else { number(words[3]) },
            delay: number(words[4]),
            flags,
            ..Timer::default()
        }),
        "update" => Op::Update(Update {
            target: id(),
            priority: number(words[2]),
            flags,
            ..Update::default()
        }),
        "script" => Op::Script(Script {
            handler: id(),
            interval: number(words[2]),
            flags,
            ..Script::default()
        }),
        "untimer" => Op::Untimer(timer().0, timer().1),
        "scheduled?" => Op::Find(timer().0, timer().1),
        "unupdate" => Op::Unupdate(id()),
        "unscript" => Op::Unscript(id()),
        "clear" => Op::Clear(id()),
        "clear-from" => Op::ClearFrom(number(words[1])),
        "pause" | "resume" => Op::PauseTarget(id(), words[0] == "pause"),
        "pause-from" => Op::PauseFrom(number(words[1]), Some(usize::MAX)),
        "post" => Op::Post(id(), None),
        "unpost" => Op::DropPosts,
        "scale" => Op::Scale(0, number(words[1])),
        "paused?" => Op::IsPaused(id()),
        "held?" => Op::CountHolds(id()),
        other => panic!("unknown command {other:?}"),
    }]
}

fn lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let code = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    code.map(|line| line.split_whitespace().collect::<Vec<_>>()).filter(|words| !words.is_empty())
}

fn parse(profile: Profile, text: &str) -> Program {
    let setup = Setup { profile, holds: profile == Profile::Cocos2, ..Setup::default() };
    let mut program = Program { setup, ..Program::default() };
    for words in lines(text) {
        if let ["on", callback, nth, command @ ..] = &words[..] {
            let (on, nth) = (Trigger::Call(name(callback)), (*nth != "each").then(|| number(nth)));
            program.rules.push(Rule { on, nth, catches: false, ops: commands(command) });
        } else {
            program.steps.extend(commands(&words));
        }
    }
    program.rules.sort_by_key(|rule| rule.nth.is_none());
    program
}

/// A line of the record as a trace has it, without its tick; names and times are as Rust shows them.
fn printed(line: &Line) -> Option<String> {
    let yes_or_no = |yes| if yes { "yes" } else { "no" };
    Some(match (line.op, &line.event) {
        (_, Event::Call { dt, .. }) => format!("{:?} {:?}", line.name?, dt.0),
        (_, Event::Post(_)) => format!("{:?}", line.name?),
        (Some(Op::Find(target, selector)), Event::Returned(reply)) => {
            format!("scheduled? {:?} {}", Name::Timer(target, selector), yes_or_no(reply.is_ok()))
        }
        (Some(Op::IsPaused(target)), Event::Returned(Ok(Answer::Flag(paused)))) => {
            format!("paused? t{target} {}", yes_or_no(*paused))
        }
        (Some(Op::CountHolds(target)), Event::Returned(Ok(Answer::Count(holds)))) => {
            format!("held? t{target} {holds}")
        }
        (_, Event::Returned(Ok(Answer::Targets(targets)))) => {
            targets.iter().fold("pause-from".into(), |text, target| format!("{text} t{target}"))
        }
        _ => return None,
    })
}

fn expected(words: &[&str]) -> String {
    match *words {
        [_, "paused?" | "held?" | "pause-from", ..] => words.join(" "),
        [tick, "scheduled?", timer, answer] => {
            format!("{tick} scheduled? {:?} {answer}", name(timer))
        }
        [tick, post] => format!("{tick} {:?}", name(post)),
        [tick, callback, dt] => format!("{tick} {:?} {:?}", name(callback), number::<f32>(dt)),
        _ => panic!("unknown line {words:?}"),
    }
}

fn replay(program: &Program) -> Vec<String> {
    let (record, faults) = run_model(program, &[]);
    assert_eq!(faults, [""; 0]);
    // A call is recorded as it returns, so a tick began after the last line that is not inside it.
    let ticks = record.iter().enumerate().filter(|(_, line)| {
        matches!((line.op, &line.event), (Some(Op::Tick(_)), Event::Returned(Ok(_))))
    });
    let beginnings: Vec<_> = ticks
        .map(|(end, tick)| record[..end].iter().rposition(|line| line.depth <= tick.depth))
        .collect();
    let numbered = |(index, line)| {
        let tick = beginnings.iter().filter(|&&before| before < Some(index)).count();
        printed(line).map(|text| format!("{tick} {text}"))
    };
    record.iter().enumerate().filter_map(numbered).collect()
}

fn check_traces(profile: Profile) {
    let prefix = profile.name();
    for kind in ["rules", "random", "crowds"] {
        let path = format!("{}/ffi-tests/traces/{prefix}-{kind}.trace", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(&path).expect("the traces are in the repository");
        let cases: Vec<_> = text.split("\ncase ").skip(1).collect();
        assert!(!cases.is_empty(), "{path} has no cases");
        for case in cases {
            let (title, case) = case.split_once('\n').expect("a case has a body");
            let (script, trace) = case.split_once("\nexpect").expect("a case has a trace");
            let trace: Vec<_> = lines(trace).map(|words| expected(&words)).collect();
            assert_eq!(replay(&parse(profile, script)), trace, "case {title} of {path}");
        }
    }
}

#[test]
fn the_model_gives_the_traces() {
    settings::profiles().iter().copied().for_each(check_traces);
}
