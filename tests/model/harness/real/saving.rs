//! Saving and restoring: the game's ids, and the hooks that it is not to see.

use super::calls::selector;
use super::hooks::{self, fault, with_game};
use super::{
    Library, RESTORE_SHIFT, context_of, context_pointer, memory, ok, target_of, target_pointer,
};
use crate::harness::event::{Answer, Args, Event, Reply};
use crate::harness::program::{Flaw, Op, SCRIPT_FUNCTION, Selector};
use ccsched::*;
use std::cell::RefCell;
use std::ffi::c_void;
use std::{ptr, slice};

/// One call of `ccsched_restore` that the game can see.
struct Attempt {
    /// The length of the record while it asked for its contexts.
    start: usize,
    refused: bool,
}

thread_local! {
    static SAVES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
    static ATTEMPTS: RefCell<Vec<Attempt>> = const { RefCell::new(Vec::new()) };
    /// During a reload: the destructors and releases that its contexts and holds call for, and the
    /// events that have come.
    static HIDDEN: RefCell<Option<[Vec<Event>; 2]>> = const { RefCell::new(None) };
}

/// Ends a program, and gives its saves.
pub fn finish() -> Vec<Vec<u8>> {
    ATTEMPTS.take();
    HIDDEN.take();
    SAVES.take()
}

/// Takes the event, if a reload is going on.
pub fn hides(event: &Event) -> bool {
    HIDDEN.with_borrow_mut(|hidden| {
        let Some([owed, seen]) = hidden else { return false };
        match *event {
            Event::Retain(target) => owed.push(Event::Release(target)),
            _ => seen.push(event.clone()),
        }
        true
    })
}

/// The number of the restore that is asking for contexts, from 1.
fn current_attempt() -> usize {
    let start = with_game(|game| game.lines());
    ATTEMPTS.with_borrow_mut(|attempts| {
        if attempts.last().is_none_or(|last| last.start != start) {
            attempts.push(Attempt { start, refused: false });
        }
        attempts.len()
    })
}

/// A refusal that comes before anything else has happened is that of the restore itself.
pub fn note_refusal() {
    ATTEMPTS.with_borrow_mut(|attempts| {
        if let Some(last) = attempts.last_mut() {
            last.refused |= last.start == with_game(|game| game.lines());
        }
    });
}

/// How many contexts a restore has asked for when it fails is its own affair. So their destructors
/// are counted, but not recorded.
pub fn comes_from_a_refused_restore(context: *mut c_void) -> bool {
    let Some(number) = (context.addr() >> RESTORE_SHIFT).checked_sub(1) else { return false };
    ATTEMPTS.with_borrow(|attempts| {
        attempts[number].refused || attempts[number].start == with_game(|game| game.lines())
    })
}

impl Library {
    pub fn save(self, flaw: Flaw) -> Reply {
        // Each entry and each clock has had a line in the record.
        let room = if matches!(flaw, Flaw::Short(_)) {
            0
        } else {
            1024 + 256 * with_game(|game| game.lines())
        };
        match self.write(room, flaw) {
            (CCSCHED_BUFFER_TOO_SMALL, _, _) => Ok(Answer::TooMany(0)),
            (status, bytes, _) => ok(status).map(|()| {
                SAVES.with_borrow_mut(|saves| {
                    saves.push(bytes);
                    Answer::Saved(saves.len() - 1)
                })
            }),
        }
    }

    pub fn restore(self, save: usize, flaw: Flaw) -> Reply {
        let mut bytes = SAVES.with_borrow(|saves| saves[save].clone());
        let length = bytes.len();
        match flaw {
            Flaw::Short(end) => bytes.truncate(end % length),
            Flaw::Flipped(bit) => bytes[bit / 8 % length] ^= 1 << (bit % 8),
            Flaw::None | Flaw::Unknown(_) | Flaw::Dropped(_) => {}
        }
        match self.read(&bytes, flaw) {
            // The flipped bit may be in the version.
            CCSCHED_TOO_NEW if matches!(flaw, Flaw::Flipped(_)) => Err(CCSCHED_DAMAGED),
            status => ok(status).map(|()| Answer::Done),
        }
    }

    pub fn reload(self, moves: bool) -> Reply {
        // This runs what an exception has left undone, which the game does see.
        self.call(Op::GetClock(0), Args::default())?;
        HIDDEN.set(Some([Vec::new(), Vec::new()]));
        memory::with_plenty(|| self.reload_unseen(moves && !with_game(|game| game.has_posts())));
        let [owed, mut seen] = HIDDEN.take().expect("a reload");
        let is_balanced = owed.iter().all(|event| {
            seen.iter().position(|other| other == event).map(|at| seen.swap_remove(at)).is_some()
        });
        if !is_balanced || !seen.is_empty() {
            fault(format!("a reload called for {owed:?}; beyond those it made {seen:?}"));
        }
        Ok(Answer::Done)
    }

    fn reload_unseen(self, moves: bool) {
        let (status, _, length) = self.write(0, Flaw::None);
        if status == CCSCHED_DESTROYED {
            return;
        }
        assert_eq!(status, CCSCHED_BUFFER_TOO_SMALL);
        assert_eq!(self.write(length - 1, Flaw::None).0, CCSCHED_BUFFER_TOO_SMALL);
        let (status, bytes, _) = self.write(length, Flaw::None);
        assert_eq!(status, CCSCHED_OK);
        let next = if moves { Library::create(with_game(|game| game.program.setup)) } else { self };
        hooks::LIBRARY.set(next);
        let (mut clock, mut owner) = (0, ccsched_handle::default());
        // SAFETY: the harness holds a reference. The restore has to take these two back.
        unsafe {
            ccsched_create_clock(next.0, &mut clock);
            ccsched_create_owner(next.0, ptr::null_mut(), &mut owner);
        }
        assert_eq!(next.read(&bytes, Flaw::None), CCSCHED_OK);
        if moves {
            next.call(Op::CallHooks(hooks::CALL_HOOKS.get()), Args::default()).expect("new hooks");
            self.call(Op::Destroy, Args::default()).expect("the end of the old scheduler");
            self.let_go();
        }
    }

    /// Saves into a buffer of this size, and gives the status, the bytes and the stated length.
    fn write(self, room: usize, mut flaw: Flaw) -> (ccsched_status, Vec<u8>, usize) {
        let (mut bytes, mut length) = (vec![0_u8; room], 0);
        let buffer = if room == 0 { ptr::null_mut() } else { bytes.as_mut_ptr().cast() };
        let user = ptr::from_mut(&mut flaw).cast();
        // SAFETY: the harness holds a reference, and the buffer has the stated length.
        let status = unsafe { ccsched_save(self.0, Some(to_ids), user, buffer, room, &mut length) };
        bytes.truncate(length);
        (status, bytes, length)
    }

    fn read(self, bytes: &[u8], mut flaw: Flaw) -> ccsched_status {
        let user = ptr::from_mut(&mut flaw).cast();
        // SAFETY: the harness holds a reference, and the bytes have the stated length.
        unsafe { ccsched_restore(self.0, Some(from_ids), user, bytes.as_ptr().cast(), bytes.len()) }
    }
}

/// # Safety
/// The selector must be a member whose bytes are valid.
unsafe fn member_bytes(member: &ccsched_selector) -> &[u8] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(member.bytes.cast(), member.length) }
}

/// A callback's id has the number of its function in the low byte, and that of its member selector
/// above.
unsafe extern "C-unwind" fn to_ids(flaw: *mut c_void, binding: *mut ccsched_binding) -> bool {
    // SAFETY: `write` passed the flaw, and the binding is valid during the call.
    let (flaw, binding) = unsafe { (*flaw.cast::<Flaw>(), &mut *binding) };
    let address = |callback: ccsched_callback| callback.map(|function| function as usize);
    let function =
        (0..=SCRIPT_FUNCTION).find(|&n| address(hooks::callback(n)) == address(binding.callback));
    let member = (binding.selector.kind == CCSCHED_SELECTOR_MEMBER).then(|| {
        // SAFETY: both are members, and their bytes are valid during the call.
        (0..=u8::MAX).find(|&n| unsafe {
            member_bytes(&selector(Selector::Member(n))) == member_bytes(&binding.selector)
        })
    });
    binding.callback_id =
        u16::from_le_bytes([function.unwrap_or(0), member.flatten().unwrap_or(0)]).into();
    binding.target_id = target_of(binding.target).into();
    if !binding.context.is_null() {
        binding.context_id = context_of(binding.context) as u64 + 1;
    }
    binding.drop = flaw == Flaw::Dropped(target_of(binding.target));
    flaw != Flaw::Unknown(target_of(binding.target))
}

unsafe extern "C-unwind" fn from_ids(flaw: *mut c_void, binding: *mut ccsched_binding) -> bool {
    // SAFETY: `read` passed the flaw, and the binding is valid during the call.
    let (flaw, binding) = unsafe { (*flaw.cast::<Flaw>(), &mut *binding) };
    if flaw == Flaw::Unknown(binding.target_id as u32) {
        return false;
    }
    if flaw == Flaw::Dropped(binding.target_id as u32) {
        binding.drop = true;
        return true;
    }
    let [function, member, ..] = binding.callback_id.to_le_bytes();
    binding.target = target_pointer(binding.target_id as u32);
    if binding.kind != CCSCHED_KIND_OWNER {
        binding.callback = hooks::callback(function);
    }
    if binding.selector.kind == CCSCHED_SELECTOR_MEMBER {
        binding.selector = selector(Selector::Member(member));
    }
    if let Some(context) = (binding.context_id as usize).checked_sub(1) {
        let attempt = HIDDEN.with_borrow_mut(|hidden| match hidden {
            Some([owed, _]) => {
                owed.push(Event::Destructor(context));
                0
            }
            None => {
                with_game(|game| game.count_copy(context, 1));
                current_attempt()
            }
        });
        binding.context =
            context_pointer(Some(context)).map_addr(|at| at | attempt << RESTORE_SHIFT);
        binding.destroy = Some(hooks::destructor);
    }
    true
}
