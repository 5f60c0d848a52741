//! What a fixed step does to the clocks of its own tree and of another, in the midst of a tick.

use super::*;

const FIXED: u32 = CCSCHED_FLAG_FIXED_STEP;

fn timer_on(clock: usize, target: Target, interval: f64, flags: u32) -> Op {
    let missed = ccsched::CCSCHED_MISSED_BURST;
    Op::Timer(Timer { clock, interval, flags, missed, ..every_tick(target, 0) })
}

fn update_on(clock: usize, target: Target, flags: u32) -> Op {
    Op::Update(Update { target, clock, flags, ..Update::default() })
}

#[test]
fn steps_change_clocks_from_their_own_moments() {
    // Clock 1 has a fixed update, its child 2 sleeps between its steps, and 3 is another tree.
    let scene = [
        Op::FixedStep(0, 0.125, 8),
        Op::CreateChildClock(0),
        Op::CreateChildClock(1),
        Op::CreateClock,
        Op::FixedStep(2, 0.0625, 6),
        Op::FixedStep(3, 0.1, 8),
        timer_on(0, 1, 0.125, FIXED),
        update_on(1, 2, FIXED),
        timer_on(2, 3, 0.7, FIXED),
        timer_on(3, 4, 0.2, FIXED),
        timer_on(0, 5, 0.21, 0),
        timer_on(2, 6, 0.11, 0),
        timer_on(3, 7, 0.13, 0),
        update_on(2, 8, 0),
    ];
    let changes = [
        Op::PauseClock(1, true),
        Op::PauseClock(1, false),
        Op::PauseClock(3, true),
        Op::Scale(0, 0.5),
        Op::Scale(1, 3.0),
        Op::Scale(2, 0.3),
        Op::Scale(3, 2.0),
        Op::ClockMaxDt(0, 0.3),
        Op::FixedStep(2, 0.01, 3),
        Op::StepTolerance(1, 0.05),
        Op::DestroyClock(2),
        update_on(2, 9, FIXED),
        Op::Clear(3),
        Op::Throw,
    ];
    let resume = [Op::PauseClock(1, false), Op::PauseClock(3, false), Op::NextDeadline];
    let ticks = [Op::Tick(0.6), Op::GetClock(2), Op::Reload(true), Op::Tick(0.26)];
    for pair in sequences(&changes, 2) {
        let rules = vec![on(name(1, 0), 1, &pair[..1]), on(name(1, 0), 3, &pair[1..])];
        check(Profile::Native, &[&scene[..], &ticks, &resume].concat(), rules);
    }
}
