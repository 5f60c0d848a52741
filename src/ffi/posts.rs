//! Posted functions and their owners.

use super::boundary::{self, Owned, call, guarded, out, read_sized, with_scheduler};
use super::{ccsched_context_fn, ccsched_handle, ccsched_status, ccsched_t};
use crate::dispatch::{Manner::Change, posts};
use crate::error::{Error, Result, ensure, required};
use crate::handle::Handle;
use crate::limits::CCSCHED_MAX_POST_SIZE;
use crate::sync::Post;
use std::ffi::{c_char, c_void};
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

/// Constructs a value at `to` from the one at `from`, which stays the caller's to destroy.
pub type ccsched_move_fn = Option<unsafe extern "C-unwind" fn(to: *mut c_void, from: *mut c_void)>;

/// Gives the name of a value for diagnostics, or NULL. The text is copied at once.
pub type ccsched_name_fn = Option<unsafe extern "C-unwind" fn(value: *mut c_void) -> *const c_char>;

/// A type of value that can be posted without an allocation of its own, such as a std::function.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_post_type {
    pub size: usize,
    /// The bytes of a value: at most CCSCHED_MAX_POST_SIZE. Its room is aligned to 16 bytes.
    pub value_size: usize,
    /// It runs under the lock of the queue of posts, so it must not call the scheduler.
    pub r#move: ccsched_move_fn,
    pub function: ccsched_context_fn,
    /// Called after the function, or instead of it if the post is dropped. It may be NULL.
    pub destroy: ccsched_context_fn,
    /// It may be NULL, and must not call the scheduler.
    pub name: ccsched_name_fn,
}

const NO_FUNCTION: Error = Error::Invalid(&"the function is null");

fn post(
    function: ccsched_context_fn,
    context: *mut c_void,
    destroy: ccsched_context_fn,
) -> Result<Post> {
    let function = required(function, NO_FUNCTION)?;
    Ok(Post { function, context, destroy, name: None, owner: Handle::default() })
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
    const NAME: &str = "ccsched_post";
    let post = post(function, context, None);
    // SAFETY: the module's contract.
    unsafe {
        with_scheduler(scheduler, |scheduler| match post {
            Ok(post) => posts::add(scheduler, NAME, |_, _| post, |_| {}),
            Err(error) => scheduler.refuse(NAME, error),
        })
    }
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
    const NAME: &str = "ccsched_post_ex";
    // SAFETY: the module's contract.
    guarded(|| unsafe {
        let (desc, size) = read_sized(desc, offset_of!(ccsched_post_desc, context));
        let context = Owned::new(desc.context, desc.destroy);
        let mut handle = out(handle);
        handle.set(boundary::REFUSED);
        let post = size.and_then(|()| post(desc.function, desc.context, desc.destroy));
        with_scheduler(scheduler, |scheduler| match post {
            Ok(post) => {
                let make = |made: Handle, _| {
                    context.hand_over();
                    handle.set(made.into());
                    Post { owner: desc.owner.into(), ..post }
                };
                posts::add(scheduler, NAME, make, |_| {})
            }
            Err(error) => scheduler.refuse(NAME, error),
        })
    })
}

/// As ccsched_post, for a small value that you would otherwise have to allocate. The library calls
/// `type->move` to put the value in its queue, and later calls `type->function` with that copy,
/// which never moves again. If the call is refused, nothing has been moved. `type` must outlive
/// the post, so make it static.
///
/// In a callback: as ccsched_post. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_post_value(
    scheduler: *mut ccsched_t,
    r#type: *const ccsched_post_type,
    value: *mut c_void,
) -> ccsched_status {
    const NAME: &str = "ccsched_post_value";
    // SAFETY: the module's contract; the room is as large and as aligned as the header says.
    unsafe {
        let check = || {
            let copy;
            let of = if boundary::is_whole(r#type) {
                &*r#type
            } else {
                let size;
                (copy, size) = read_sized(r#type, offset_of!(ccsched_post_type, destroy));
                size?;
                &copy
            };
            let fits = of.value_size <= CCSCHED_MAX_POST_SIZE as usize;
            ensure(fits, Error::Limit(&"CCSCHED_MAX_POST_SIZE"))?;
            let move_to =
                required(of.r#move, Error::Invalid(&"the function that moves the value is null"))?;
            Ok((move_to, required(of.function, NO_FUNCTION)?, of.destroy, of.name))
        };
        with_scheduler(scheduler, |scheduler| match check() {
            Ok((move_to, function, destroy, name)) => {
                let make = move |_, context| Post {
                    function,
                    context,
                    destroy,
                    name,
                    owner: Handle::default(),
                };
                posts::add(scheduler, NAME, make, move |room| move_to(room, value))
            }
            Err(error) => scheduler.refuse(NAME, error),
        })
    }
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
        call(scheduler, "ccsched_create_owner", Change, |guard| {
            handle.require()?;
            let target = boundary::target(target).ok();
            handle.set(guard.add(|state| state.create_owner(target))?.handle.into());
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
    unsafe {
        with_scheduler(scheduler, |scheduler| posts::drop_waiting(scheduler, "ccsched_drop_posts"))
    }
}
