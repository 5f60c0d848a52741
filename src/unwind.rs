//! Cleaning up when host code throws. Rust cannot catch a C++ exception, only run guards.

/// Runs `body`, and `cleanup` as well if `body` unwinds.
#[inline(always)]
pub fn on_unwind<S: ?Sized, T>(
    state: &mut S,
    body: impl FnOnce(&mut S) -> T,
    cleanup: impl FnOnce(&mut S),
) -> T {
    struct Guard<'a, S: ?Sized, F: FnOnce(&mut S)>(&'a mut S, Option<F>);
    impl<S: ?Sized, F: FnOnce(&mut S)> Drop for Guard<'_, S, F> {
        #[inline(always)]
        fn drop(&mut self) {
            if let Some(cleanup) = self.1.take() {
                cleanup(self.0);
            }
        }
    }
    let guard = Guard(state, Some(cleanup));
    let result = body(guard.0);
    // Forgetting it, rather than letting it find nothing to do, keeps it out of memory.
    std::mem::forget(guard);
    result
}

/// Runs `body`, and then `cleanup`, whether `body` returns or unwinds.
#[inline(always)]
pub fn finally<S: ?Sized, T>(
    state: &mut S,
    body: impl FnOnce(&mut S) -> T,
    cleanup: impl Fn(&mut S) + Copy,
) -> T {
    let result = on_unwind(state, body, cleanup);
    cleanup(state);
    result
}
