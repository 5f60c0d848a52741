//! Posted functions and their owners.

use super::boundary::{self, Owned, enter, guarded, out, read_sized, with_turn};
use super::{ccsched_context_fn, ccsched_handle, ccsched_status, ccsched_t};
use crate::driver::Post;
use crate::error::{Error, Result};
use std::ffi::c_void;
use std::mem::offset_of;

/// A post in full.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_post_desc {
    pub size: usize,
    pub function: ccsched_context_fn,
    pub context: *mut c_void,
    /// Called after the function, or instead of it if the post is cancelled, dropped or refused.
    pub destroy: ccsched_context_fn,
    /// Unless this is the null handle, the function runs only if that entry still exists when the
    /// post's turn comes. Any entry will do; ccsched_create_owner makes one for the purpose.
    /// Posting with a stale owner succeeds, and the post is dropped when its turn comes.
    pub owner: ccsched_handle,
}

fn post(desc: &ccsched_post_desc) -> Result<Post> {
    Ok(Post {
        function: Some(desc.function.ok_or(Error::Invalid(&"the function is null"))?),
        context: desc.context,
        destroy: desc.destroy,
        owner: desc.owner.into(),
    })
}

/// Has `function(context)` run once, at the end of a tick. Posts run in the order of posting,
/// except that a tick made by a post runs newer posts before the rest of the older ones.
///
/// In a callback: it runs in this tick, unless the posts have begun. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_post(
    scheduler: *mut ccsched_t,
    function: ccsched_context_fn,
    context: *mut c_void,
) -> ccsched_status {
    let desc = ccsched_post_desc { function, context, ..Default::default() };
    // SAFETY: the module's contract.
    unsafe { enter(scheduler, "ccsched_post", |shared| shared.post(post(&desc)?, |_| {})) }
}

/// As ccsched_post, with a destructor and an owner. `handle` may be NULL; it serves only for
/// ccsched_cancel and ccsched_get_entry, and is written before the post can run.
///
/// In a callback: as ccsched_post. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_post_ex(
    scheduler: *mut ccsched_t,
    desc: *const ccsched_post_desc,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    guarded(|| unsafe {
        let (desc, size) = read_sized(desc, offset_of!(ccsched_post_desc, context));
        let context = Owned::new(desc.context, desc.destroy);
        let mut handle = out(handle);
        handle.set(boundary::REFUSED);
        enter(scheduler, "ccsched_post_ex", |shared| {
            size?;
            shared.post(post(&desc)?, |made| {
                context.hand_over();
                handle.set(made.into());
            })
        })
    })
}

/// Makes an entry that does nothing but own posts. Make it when you send a request, and post the
/// reply with it: if the target has been cleared by then, the reply is dropped, even if another
/// object has taken the address. Cancel the owner when you are done. `target` may be NULL.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_create_owner(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut handle = out(handle);
        handle.set(boundary::REFUSED);
        with_turn(scheduler, "ccsched_create_owner", |turn| {
            handle.require()?;
            handle.set(turn.core().create_owner(boundary::target(target).ok())?.into());
            Ok(())
        })
    }
}

/// Drops the posts that no tick has taken yet, and destroys their contexts on this thread.
///
/// In a callback: in a post, those taken together with it still run. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_drop_posts(scheduler: *mut ccsched_t) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { enter(scheduler, "ccsched_drop_posts", |shared| shared.drop_posts()) }
}
