//! Saving and restoring.

use super::boundary::{out, with_scheduler};
use super::handles::kind_number;
use super::{CCSCHED_SELECTOR_FUNCTION, CCSCHED_SELECTOR_KEY, CCSCHED_SELECTOR_MEMBER};
use super::{ccsched_callback, ccsched_context_fn, ccsched_handle, ccsched_selector};
use super::{ccsched_status, ccsched_t};
use crate::dispatch::Manner::{Tick, Visit};
use crate::dispatch::save;
use crate::error::{Error, Result};
use crate::host::{Pointer, Target, pointer_to};
use crate::native::{Binding, BindingHook, Bound, Ids, Verdict};
use crate::spec::{Selector, SelectorKind};
use std::ffi::c_void;
use std::{ptr, slice};

/// One entry, as the hook of ccsched_save or ccsched_restore sees it. Pointers cannot be saved, so
/// when saving you get the pointers and set ids of your own choice. When restoring you get those
/// ids and set the pointers.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_binding {
    pub size: usize,
    /// The same when saving and when restoring.
    pub handle: ccsched_handle,
    /// A CCSCHED_KIND_ constant.
    pub kind: u32,
    /// A script entry's id.
    pub script_id: u32,
    /// The pointers. An entry that had a target needs one again, and all but owners need a
    /// callback.
    pub target: *mut c_void,
    pub callback: ccsched_callback,
    pub context: *mut c_void,
    /// A context given with this belongs to the library from then on, even if the restore fails.
    pub destroy: ccsched_context_fn,
    /// The selector's kind and a key are saved, and filled in when restoring. If you then leave a
    /// `function` NULL, the callback is the selector. You must set a member selector's `bytes` and
    /// `length` again, and keep the bytes until the hook's next call or the end of the restore.
    pub selector: ccsched_selector,
    /// Your own numbers for the pointers; 0 unless you set them. The library only stores them.
    pub target_id: u64,
    pub callback_id: u64,
    pub context_id: u64,
    /// Set this, and return true, to leave the entry out of the save or of the restored state. It
    /// then needs no ids or pointers. Saving does not stop it in the running scheduler.
    pub drop: bool,
    pub padding: [u8; 7],
}

/// Completes `binding`. If it returns false, the whole save or restore is refused, and the log hook
/// is told which entry it was. It must not call the scheduler.
pub type ccsched_bind_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, binding: *mut ccsched_binding) -> bool>;

/// A binding hook, and the struct that it works on.
struct BindHook {
    function: unsafe extern "C-unwind" fn(Pointer, *mut ccsched_binding) -> bool,
    user: Pointer,
    binding: ccsched_binding,
}

/// Fills in an empty selector and a script id of 0.
fn describe_selector(binding: &mut ccsched_binding, selector: Selector) {
    let (given, bytes) = (&mut binding.selector, selector.bytes);
    if selector.kind == SelectorKind::Function {
        // SAFETY: a function selector has no bytes yet, or those of a function pointer.
        let read = |bytes: &[u8; size_of::<ccsched_callback>()]| unsafe {
            bytes.as_ptr().cast::<ccsched_callback>().read_unaligned()
        };
        (given.kind, given.function) =
            (CCSCHED_SELECTOR_FUNCTION, bytes.first_chunk().and_then(read));
    } else if selector.kind == SelectorKind::Script {
        binding.script_id = selector.script_id();
    } else {
        let is_key = selector.kind == SelectorKind::Key;
        given.kind = if is_key { CCSCHED_SELECTOR_KEY } else { CCSCHED_SELECTOR_MEMBER };
        given.bytes = if bytes.is_empty() { ptr::null() } else { bytes.as_ptr().cast() };
        given.length = bytes.len();
    }
}

impl BindHook {
    /// # Safety
    /// The host must have given the function and `user` together.
    unsafe fn new(function: ccsched_bind_fn, user: Pointer) -> Result<Self> {
        let function = function.ok_or(Error::Invalid(&"the binding hook is null"))?;
        Ok(Self { function, user, binding: ccsched_binding::default() })
    }

    fn call(&mut self, entry: &Binding) -> Result<Verdict> {
        let (pointers, ids) = (entry.pointers, entry.ids.unwrap_or_default());
        self.binding = ccsched_binding {
            size: size_of::<ccsched_binding>(),
            handle: entry.handle.into(),
            kind: kind_number(entry.kind),
            target: pointer_to(pointers.target),
            callback: pointers.callback,
            context: pointers.context,
            destroy: pointers.destroy,
            target_id: ids.target,
            callback_id: ids.callback,
            context_id: ids.context,
            ..ccsched_binding::default()
        };
        if let Some(selector) = pointers.selector {
            describe_selector(&mut self.binding, selector);
        }
        // SAFETY: the promise made to `new`.
        if unsafe { (self.function)(self.user, &raw mut self.binding) } {
            Ok(if self.binding.drop { Verdict::Drop } else { Verdict::Keep })
        } else {
            Err(Error::UnknownId(&"the hook does not know the entry"))
        }
    }
}

impl BindingHook for BindHook {
    fn ids_for(&mut self, entry: &Binding) -> (Ids, Result<Verdict>) {
        let verdict = self.call(entry);
        let ccsched_binding { target_id, callback_id, context_id, .. } = self.binding;
        (Ids { target: target_id, callback: callback_id, context: context_id }, verdict)
    }

    fn pointers_for<'a>(&'a mut self, entry: &Binding<'a>) -> (Bound<'a>, Result<Verdict>) {
        let verdict = self.call(entry);
        let ccsched_binding { target, callback, context, destroy, .. } = self.binding;
        let given = &mut self.binding.selector;
        let saved = entry.pointers.selector.filter(|_| verdict == Ok(Verdict::Keep));
        let selector = match saved.map(|selector| selector.kind) {
            Some(SelectorKind::Function) => {
                given.function = given.function.or(callback);
                super::timers::function_selector(&given.function).ok()
            }
            Some(kind @ SelectorKind::Member) if !given.bytes.is_null() => {
                // SAFETY: the hook's promise that the bytes last until its next call.
                let bytes = unsafe { super::boundary::bytes(given.bytes, given.length) };
                bytes.ok().map(|bytes| Selector { kind, bytes })
            }
            Some(SelectorKind::Member) => None,
            _ => saved,
        };
        (Bound { target: Target::new(target), callback, context, destroy, selector }, verdict)
    }
}

/// Checks a buffer. One of length 0 may be null, and then gets an address that a slice can have.
fn buffer(bytes: *const c_void, length: usize) -> Result<*mut u8> {
    match length {
        0 => Ok(ptr::dangling_mut()),
        _ if bytes.is_null() => Err(Error::Invalid(&"the buffer is null")),
        _ if length > isize::MAX.cast_unsigned() => {
            Err(Error::Invalid(&"the buffer's length is too great"))
        }
        _ => Ok(bytes.cast_mut().cast()),
    }
}

/// Saves all clocks and entries, and the cap on `dt`, into `bytes`. `to_ids` is called for each
/// entry with its pointers, and sets the ids. If it returns false the result is CCSCHED_UNKNOWN_ID.
/// Posts are not saved. It allocates nothing. Native profile only.
///
/// `length` gets the length of the saved state. If that exceeds `capacity` the result is
/// CCSCHED_BUFFER_TOO_SMALL, and `length` gets a capacity that is enough; pass NULL and 0 to ask for
/// it. A refused call may have written to `bytes`, so do not save over your only copy.
///
/// In a callback: CCSCHED_NESTED, in a post too. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_save(
    scheduler: *mut ccsched_t,
    to_ids: ccsched_bind_fn,
    user: *mut c_void,
    bytes: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut length = out(length);
        length.set(0);
        with_scheduler(scheduler, |scheduler| {
            save::call(scheduler, "ccsched_save", Visit, |guard, subject| {
                length.require()?;
                let mut hook = BindHook::new(to_ids, user)?;
                let bytes = slice::from_raw_parts_mut(buffer(bytes, capacity)?, capacity);
                let needed = save::save(guard.state_mut(), bytes, &mut hook, subject)?;
                length.set(needed);
                if needed <= capacity { Ok(()) } else { Err(Error::BufferTooSmall) }
            })
        })
    }
}

/// Replaces all clocks and entries, and the cap on `dt`, with those that ccsched_save wrote, in
/// this scheduler or in any other native one. Every later call is as it would have been after the
/// save. `from_ids` is called for each entry with its ids, and sets the pointers.
///
/// The saved entries and clocks have their handles and ids again. The handles of all other entries,
/// and the ids of all other clocks, are stale for ever, unless CCSCHED_OPTION_REPEATABLE_IDS is set.
/// The restored targets are retained, and then the old entries' contexts are destroyed and their
/// targets released. Posts stay queued. The memory of the old entries is kept, so that restoring
/// again needs none.
///
/// Bytes that are cut off or altered get CCSCHED_DAMAGED, and so do two entries that clash because
/// the hook has given two targets one address. Bytes from a later version get CCSCHED_TOO_NEW. An
/// entry that the hook does not know or leaves incomplete gets CCSCHED_UNKNOWN_ID. Native profile
/// only.
///
/// In a callback: CCSCHED_NESTED, in a post too. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_restore(
    scheduler: *mut ccsched_t,
    from_ids: ccsched_bind_fn,
    user: *mut c_void,
    bytes: *const c_void,
    length: usize,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_scheduler(scheduler, |scheduler| {
            save::call(scheduler, "ccsched_restore", Tick, |guard, subject| {
                let mut hook = BindHook::new(from_ids, user)?;
                let bytes = slice::from_raw_parts(buffer(bytes, length)?, length);
                save::restore(guard, bytes, &mut hook, subject)
            })
        })
    }
}
