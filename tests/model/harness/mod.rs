//! Runs one program against the library and against the reference model, and compares all that the
//! game sees. The tests and the fuzzer share it.

pub mod event;
pub mod game;
pub mod generate;
pub mod program;
mod real;
mod reference;
pub mod report;
pub mod settings;

pub use real::strangers;

use game::{Game, Line};
use program::Program;

pub struct Outcome {
    pub library: Vec<Line>,
    pub model: Vec<Line>,
    pub faults: Vec<String>,
}

impl Outcome {
    /// The first line in which the two records differ.
    pub fn difference(&self) -> Option<usize> {
        let same = self.library.iter().zip(&self.model).take_while(|(a, b)| a.event == b.event);
        Some(same.count()).filter(|&n| n < self.library.len().max(self.model.len()))
    }

    pub fn passed(&self) -> bool {
        self.faults.is_empty() && self.difference().is_none()
    }
}

pub fn run_model(program: &Program, guide: &[Line]) -> (Vec<Line>, Vec<String>) {
    let game = Game::new(program, guide);
    game.play(&mut reference::Model::new(&game));
    game.finish()
}

pub fn compare(program: &Program) -> Outcome {
    let game = Game::new(program, &[]);
    real::play(&game);
    let (library, mut faults) = game.finish();
    let (model, model_faults) = run_model(program, &library);
    faults.extend(model_faults.into_iter().map(|fault| format!("in the model: {fault}")));
    Outcome { library, model, faults }
}

/// The library's record of a program, and what it saves in the course of it, which may be nothing.
pub fn run_library(program: &Program) -> (Vec<Line>, Vec<Vec<u8>>) {
    let game = Game::new(program, &[]);
    let saves = real::play(&game);
    (game.finish().0, saves)
}

pub fn saves_of(program: &Program) -> Vec<Vec<u8>> {
    run_library(program).1
}

/// Gives the bytes a right checksum, and says whether the library then accepts them.
pub fn try_saved_bytes(bytes: &[u8]) -> bool {
    const VERSION_AT: usize = 8;
    let is_version_1 = bytes.get(VERSION_AT) == Some(&1);
    let mut bytes = bytes.to_vec();
    ccsched::testing::reseal(&mut bytes);
    if is_version_1 {
        bytes[VERSION_AT] = 1;
    }
    strangers::try_restoring(&bytes).is_ok()
}
