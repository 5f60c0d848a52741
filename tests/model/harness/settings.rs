//! The environment variables that steer a run. docs/testing.md describes them.

use super::program::Profile;
use std::sync::LazyLock;

pub fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}"))
    })
}

/// The profiles that `MODEL_PROFILES` lists, or else all of them.
pub fn profiles() -> &'static [Profile] {
    static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| {
        std::env::var("MODEL_PROFILES")
            .map_or(Profile::ALL.into(), |names| names.split(',').map(profile_named).collect())
    });
    &PROFILES
}

/// The engines' profiles among those.
pub fn engines() -> impl Iterator<Item = Profile> {
    profiles().iter().copied().filter(|&profile| profile != Profile::Native)
}

fn profile_named(name: &str) -> Profile {
    let known = Profile::ALL.into_iter().find(|profile| profile.name() == name.trim());
    known.unwrap_or_else(|| {
        panic!("MODEL_PROFILES has {name:?}; choose from {:?}", Profile::ALL.map(Profile::name))
    })
}
