//! Randomness for tests. It is the same on every run unless `AMBIT_SEED` is set, and `tests/run soak` has each test go further.

/// A generator, and how many rounds to go.
pub fn seeded(quick: usize, long: usize) -> (fastrand::Rng, usize) {
    let seed = std::env::var("AMBIT_SEED").map_or(1, |typed| typed.parse().expect("AMBIT_SEED is a number"));
    println!("AMBIT_SEED={seed}");
    (fastrand::Rng::with_seed(seed), if std::env::var_os("AMBIT_SOAK").is_some() { long } else { quick })
}
